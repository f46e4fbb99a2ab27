; passes: loop-vectorize
; options: -force-vector-width=2 -force-vector-interleave=2
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; thread: https://github.com/llvm/llvm-project/pull/219271
; what: A comparison is inverted for a `select` that also has it as an arm
; witness: %p = m0 -> 0 vs 1
target triple = "x86_64-pc-linux-gnu"

define void @f(ptr %p) {
entry:
  br label %bb1

bb1:
  %phi = phi i8 [ 0, %entry ], [ %add, %bb1 ]
  %add = add i8 %phi, 1
  %cmp = icmp ult i8 %add, 2
  %sel = select i1 %cmp, i1 %cmp, i1 false
  store i1 %sel, ptr %p, align 1
  br i1 %cmp, label %bb1, label %bb2

bb2:
  ret void
}
