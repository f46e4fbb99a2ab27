; passes: loop-reduce
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: An exit test is rewritten for the counter before its step, and keeps `samesign`
; witness: none -> 0 vs undefined behaviour: branch on poison or undef
target triple = "x86_64-pc-linux-gnu"

define i8 @f() {
entry:
  br label %bb1

bb1:
  %phi = phi i8 [ -1, %entry ], [ %add, %bb2 ]
  %add = add i8 %phi, 1
  %cmp = icmp samesign eq i8 %add, 1
  br i1 %cmp, label %bb2, label %bb2

bb2:
  br i1 true, label %bb3, label %bb1

bb3:
  ret i8 %add
}
