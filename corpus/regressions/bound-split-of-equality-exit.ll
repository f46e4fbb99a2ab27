; passes: loop-bound-split
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: A loop that goes on while its counter equals a bound is split as if it were less
; witness: %x = 1, %p = m0 -> 1 vs 0
target triple = "x86_64-pc-linux-gnu"

define void @f(i8 %x, ptr %p) {
entry:
  br label %bb1

bb1:
  %phi = phi i8 [ 0, %entry ], [ %add, %bb5 ]
  %cmp = icmp eq i8 %phi, 0
  br i1 %cmp, label %bb2, label %bb6

bb2:
  %add = add i8 %phi, 1
  %cmp2 = icmp ugt i8 1, %phi
  br i1 %cmp2, label %bb3, label %bb4

bb3:
  br label %bb5

bb4:
  br label %bb5

bb5:
  store i8 %x, ptr %p, align 2
  br label %bb1

bb6:
  ret void
}
