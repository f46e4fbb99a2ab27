; passes: licm
; kind: miscompile
; severity: poison
; live: 22.1.8
; thread: https://github.com/llvm/llvm-project/pull/200344
; what: An invariant moves to the other side of a comparison, which keeps `samesign`
; witness: %x = false, %p = m0+64, %y = -1, %z = 0 -> 1 vs poison
define void @f(i1 %x, ptr %p, i8 %y, i8 %z) {
entry:
  br label %bb1

bb1:
  %phi = phi i8 [ 0, %entry ], [ %z, %bb1 ]
  %sub = sub nsw i8 %phi, %y
  %cmp = icmp samesign sle i8 0, %sub
  store i1 %cmp, ptr %p, align 1
  br i1 %x, label %bb1, label %bb2

bb2:
  ret void
}
