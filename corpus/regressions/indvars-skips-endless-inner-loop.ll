; passes: indvars
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: An exit is taken in the first iteration, though a later one would stay in the inner loop for ever
; witness: %x = 1, %y = 0 -> does not return vs void
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define void @f(i8 %x, i8 %y) {
entry:
  br label %bb1

bb1:
  %phi = phi i8 [ %y, %entry ], [ %add, %bb2 ], [ %phi, %bb1 ]
  %cmp = icmp ugt i8 %phi, %x
  br i1 %cmp, label %bb1, label %bb2

bb2:
  %add = add i8 %phi, 1
  %cmp2 = icmp eq i8 %add, 0
  br i1 %cmp2, label %bb3, label %bb1

bb3:
  ret void
}
