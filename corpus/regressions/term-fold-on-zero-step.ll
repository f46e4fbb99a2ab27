; passes: loop-term-fold
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: The exit test moves to a counter that never changes
; witness: 0, false -> void vs does not return
target triple = "riscv64-unknown-linux-gnu"

define void @f(i8 %x, i1 %y) {
entry:
  br label %bb1

bb1:
  %phi = phi i8 [ 0, %entry ], [ %add, %bb4 ]
  %add = add nsw i8 %phi, 1
  br label %bb2

bb2:
  %phi2 = phi i8 [ %phi, %bb1 ], [ %add2, %bb3 ]
  %phi3 = phi i8 [ 0, %bb1 ], [ %add3, %bb3 ]
  %add2 = add i8 %phi2, 0
  switch i8 %phi2, label %bb3 [
  ]

bb3:
  %add3 = add i8 %phi3, 1
  %cmp = icmp slt i8 %add3, %x
  br i1 %cmp, label %bb2, label %bb4

bb4:
  br i1 %y, label %bb1, label %bb5

bb5:
  ret void
}
