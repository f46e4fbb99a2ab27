; passes: loop-vectorize
; options: -mcpu=x86-64-v4
; kind: invalid-ir
; severity: crash
; live: 23.1.3
; what: A member of a folded `smul.with.overflow` is replaced by the whole struct
target triple = "x86_64-pc-linux-gnu"

define void @f(ptr %p, i32 %x, ptr %q) {
entry:
  br label %bb1

bb1:
  %phi = phi i8 [ 0, %entry ], [ %add, %bb1 ]
  %gep = getelementptr i32, ptr %p, i8 %phi
  %load = load i32, ptr %gep, align 4
  %overflow = call { i32, i1 } @llvm.smul.with.overflow.i32(i32 %x, i32 0)
  %extract = extractvalue { i32, i1 } %overflow, 0
  %xor = xor i32 %load, %extract
  %add = add i8 %phi, 1
  %cmp = icmp ne i8 %add, 0
  br i1 %cmp, label %bb1, label %bb2

bb2:
  store i32 %xor, ptr %q, align 2
  ret void
}
