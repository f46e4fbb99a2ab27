; passes: loop-vectorize
; options: -force-vector-width=4 -force-vector-interleave=1 -enable-interleaved-mem-accesses -enable-masked-interleaved-mem-accesses
; kind: miscompile
; severity: wrong-value
; live: 23.1.3
; what: The last value that was chosen under two nested conditions is tracked by the outer one alone
; witness: %x = 3, %p = m0+288, %y = 1, %q = m1+324 -> 1 vs 0
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define void @f(i8 %x, ptr %p, i8 %y, ptr %q) {
entry:
  br label %bb1

bb1:
  %phi = phi i8 [ 0, %entry ], [ %phi4, %bb5 ]
  %phi2 = phi i8 [ 0, %entry ], [ %add, %bb5 ]
  br i1 true, label %bb2, label %bb5

bb2:
  %gep = getelementptr i8, ptr %p, i8 %phi2
  %load = load i8, ptr %gep, align 1
  %cmp = icmp sle i8 %load, 0
  br i1 %cmp, label %bb3, label %bb4

bb3:
  br label %bb4

bb4:
  %phi3 = phi i8 [ %y, %bb3 ], [ %phi, %bb2 ]
  br label %bb5

bb5:
  %phi4 = phi i8 [ %phi3, %bb4 ], [ %phi, %bb1 ]
  %add = add i8 %phi2, 1
  %cmp2 = icmp slt i8 %phi2, %x
  br i1 %cmp2, label %bb1, label %bb6

bb6:
  store i8 %phi4, ptr %q, align 8
  ret void
}
