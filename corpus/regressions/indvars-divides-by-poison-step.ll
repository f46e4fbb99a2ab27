; passes: indvars
; kind: miscompile
; severity: poison
; live: 22.1.8
; what: An exit value is computed up front by a division by the step, which may be poison and unused
; witness: %x = poison, %y = false -> 0 vs undefined behaviour: division by poison
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define i8 @f(i8 %x, i1 %y) {
entry:
  %and = and i8 %x, 1
  %add = add i8 %and, 1
  br label %bb1

bb1:
  %phi = phi i8 [ 0, %entry ], [ %add2, %bb2 ]
  br i1 %y, label %bb2, label %bb3

bb2:
  %add2 = add i8 %phi, %add
  %cmp = icmp ult i8 %add2, 2
  br i1 %cmp, label %bb1, label %bb3

bb3:
  ret i8 %phi
}
