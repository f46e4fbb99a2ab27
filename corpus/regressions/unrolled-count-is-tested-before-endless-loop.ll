; passes: loop-unroll
; options: -unroll-allow-partial -unroll-runtime -unroll-threshold=60 -unroll-peel-max-count=4
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: The remainder of a runtime unrolling branches on a bound that may be poison, though an inner loop may never get to it
; witness: %x = false, %y = false, %z = poison -> does not return vs undefined behaviour: branch on poison or undef
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define void @f(i1 %x, i1 %y, i8 %z) {
entry:
  br label %bb1

bb1:
  %phi = phi i8 [ 0, %entry ], [ %add, %bb4 ]
  br label %bb2

bb2:
  br i1 %y, label %bb3, label %bb2

bb3:
  br i1 %x, label %bb2, label %bb4

bb4:
  %add = add i8 %phi, 1
  %cmp = icmp ult i8 %phi, %z
  br i1 %cmp, label %bb1, label %bb5

bb5:
  ret void
}
