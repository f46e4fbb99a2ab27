; passes: loop-fusion
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: A store between two loops is moved before the first, whose inner loop may never end
; witness: %x = 0, %p = null, %y = true -> does not return vs undefined behaviour: access through a pointer to no object
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define void @f(i8 %x, ptr %p, i1 %y) {
entry:
  br label %bb1

bb1:
  %phi = phi i8 [ 1, %entry ], [ %add, %bb3 ]
  br label %bb2

bb2:
  br i1 %y, label %bb2, label %bb3

bb3:
  %add = add i8 %phi, 1
  %cmp = icmp ne i8 %add, %x
  br i1 %cmp, label %bb1, label %bb4

bb4:
  store i8 0, ptr %p, align 1
  br label %bb5

bb5:
  %phi2 = phi i8 [ 1, %bb4 ], [ %add2, %bb5 ]
  %add2 = add i8 %phi2, 1
  %cmp2 = icmp ne i8 %add2, %x
  br i1 %cmp2, label %bb5, label %bb6

bb6:
  ret void
}
