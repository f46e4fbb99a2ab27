; passes: loop-vectorize
; options: -force-vector-width=2 -force-vector-interleave=2
; kind: miscompile
; severity: wrong-value
; live: 23.1.3
; what: The last selected value of a falling counter is found as the least, though the counter wraps
; witness: %x = true -> 30722 vs -32766
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define i16 @f(i1 %x) {
entry:
  br label %bb1

bb1:
  %phi = phi i16 [ 0, %entry ], [ %phi3, %bb3 ]
  %phi2 = phi i16 [ -30718, %entry ], [ %add, %bb3 ]
  br i1 %x, label %bb2, label %bb3

bb2:
  br label %bb3

bb3:
  %phi3 = phi i16 [ %phi2, %bb2 ], [ %phi, %bb1 ]
  %add = add i16 %phi2, -2048
  %cmp = icmp ne i16 %phi2, 30722
  br i1 %cmp, label %bb1, label %bb4

bb4:
  ret i16 %phi3
}
