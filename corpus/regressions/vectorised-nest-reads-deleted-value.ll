; passes: loop-vectorize
; options: -force-vector-width=4
; kind: crash
; severity: crash
; live: 22.1.8
; needs: assertions
; assertion: Accessed a poisoned value handle!
; what: A value that scalar evolution still holds is deleted while an inner loop with two exits is vectorised
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define void @f() {
entry:
  br label %bb1

bb1:
  %phi = phi i8 [ 0, %entry ], [ %add2, %bb4 ]
  br label %bb2

bb2:
  %phi2 = phi i64 [ -9223372036854775677, %bb1 ], [ %add, %bb3 ]
  %cmp = icmp sle i8 %phi, 0
  br i1 %cmp, label %bb3, label %bb5

bb3:
  %add = add i64 %phi2, 2305843009213693951
  %cmp2 = icmp ule i64 %add, 126
  br i1 %cmp2, label %bb4, label %bb2

bb4:
  %add2 = add i8 %phi, 1
  br label %bb1

bb5:
  ret void
}
