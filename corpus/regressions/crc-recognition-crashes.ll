; passes: loop-idiom
; kind: crash
; severity: crash
; live: 22.1.8
; thread: https://github.com/llvm/llvm-project/pull/211895
; what: The search for a CRC loop dies of SIGSEGV
target triple = "x86_64-pc-linux-gnu"

define i8 @f(i8 %x) {
entry:
  br label %bb1

bb1:
  %phi = phi i8 [ 0, %entry ], [ %add, %bb1 ]
  %phi2 = phi i8 [ %x, %entry ], [ %sel, %bb1 ]
  %shl = shl i8 %phi2, 1
  %xor = xor i8 %shl, 0
  %cmp = icmp slt i8 %phi2, 0
  %sel = select i1 %cmp, i8 %xor, i8 %shl
  %add = add i8 %phi, 1
  %cmp2 = icmp ult i8 %phi, 7
  %and = and i1 %cmp2, true
  br i1 %and, label %bb1, label %bb2

bb2:
  ret i8 %sel
}
