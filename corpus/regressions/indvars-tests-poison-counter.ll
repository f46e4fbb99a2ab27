; passes: indvars
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: The exit test is moved to a counter that is poison from its first step on
; witness: %p = m0 -> void vs undefined behaviour: branch on poison or undef
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define void @f(ptr %p) {
entry:
  br label %bb1

bb1:
  %phi = phi i8 [ -1, %entry ], [ %add, %bb1 ]
  %phi2 = phi i8 [ 0, %entry ], [ %add2, %bb1 ]
  %add = add nuw i8 %phi, 1
  store i8 %add, ptr %p, align 1
  %add2 = add i8 %phi2, 1
  %cmp = icmp sgt i8 %add2, 0
  br i1 %cmp, label %bb1, label %bb2

bb2:
  ret void
}
