; passes: loop-vectorize
; options: -force-vector-width=4
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: The inner loop's trip count is divided by a step that may be poison before the outer loop is entered
; witness: %x = false, %y = poison -> does not return vs undefined behaviour: division by poison
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define i8 @f(i1 %x, i8 %y) {
entry:
  br label %bb1

bb1:
  %and = and i8 %y, 1
  %add = add i8 %and, 1
  br i1 %x, label %bb2, label %bb1

bb2:
  %phi = phi i8 [ %add2, %bb2 ], [ 0, %bb1 ]
  %add2 = add i8 %phi, %add
  %cmp = icmp sle i8 %add2, %y
  br i1 %cmp, label %bb2, label %bb1
}
