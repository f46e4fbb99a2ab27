; passes: loop-reduce
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: The counter is computed from its step on the first trip too, where a poison step was not used
; witness: %x = poison, %y = false -> void vs undefined behaviour: branch on poison or undef
target triple = "x86_64-pc-linux-gnu"

define void @f(i8 %x, i1 %y) {
entry:
  br label %bb1

bb1:
  %phi = phi i8 [ 0, %entry ], [ %add, %bb2 ]
  %cmp = icmp eq i8 %phi, 0
  br i1 %cmp, label %bb3, label %bb2

bb2:
  %add = add i8 %phi, %x
  br i1 %y, label %bb1, label %bb3

bb3:
  ret void
}
