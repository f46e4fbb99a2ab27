; passes: loop-vectorize
; options: -force-vector-width=4
; kind: invalid-ir
; severity: crash
; live: 23.1.3
; what: The last value of a recurrence of an invariant is extracted in front of the vector that holds it
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define i8 @f(i8 %x, i8 %y, i8 %z) {
entry:
  br label %bb1

bb1:
  %phi = phi i8 [ %z, %entry ], [ %mul, %bb1 ]
  %phi2 = phi i8 [ 0, %entry ], [ %add, %bb1 ]
  %add = add i8 %phi2, 1
  %cmp = icmp sge i8 %add, %x
  %mul = mul i8 %y, -1
  br i1 %cmp, label %bb2, label %bb1

bb2:
  ret i8 %phi
}
