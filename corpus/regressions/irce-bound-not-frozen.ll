; passes: irce
; options: -irce-skip-profitability-checks
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: The main loop is guarded by a branch on a bound that may be poison
; witness: poison, true -> void vs undefined behaviour: branch on poison or undef
target triple = "x86_64-pc-linux-gnu"

define void @f(i8 %x, i1 %y) {
entry:
  %and = and i8 %x, 1
  br label %bb1

bb1:
  %phi = phi i8 [ 0, %entry ], [ %add, %bb3 ]
  br i1 %y, label %bb4, label %bb2

bb2:
  %add = add i8 %phi, 1
  %cmp = icmp slt i8 %phi, %and
  br i1 %cmp, label %bb3, label %bb3

bb3:
  br i1 %cmp, label %bb1, label %bb4

bb4:
  ret void
}
