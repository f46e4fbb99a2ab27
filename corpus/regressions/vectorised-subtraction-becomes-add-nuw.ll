; passes: loop-vectorize
; options: -force-vector-width=2 -force-vector-interleave=2
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: The step `sub nuw x, 1` becomes `add nuw` of a negative number for the second part
; witness: %x = -1, %y = 3 -> 252 vs poison
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define i16 @f(i8 %x, i8 %y) {
entry:
  br label %bb1

bb1:
  %phi = phi i8 [ %x, %entry ], [ %sub, %bb1 ]
  %phi2 = phi i8 [ 0, %entry ], [ %add, %bb1 ]
  %sub = sub nuw i8 %phi, 1
  %zext = zext i8 %phi to i16
  %add = add i8 %phi2, 1
  %cmp = icmp sgt i8 %add, %y
  br i1 %cmp, label %bb2, label %bb1

bb2:
  ret i16 %zext
}
