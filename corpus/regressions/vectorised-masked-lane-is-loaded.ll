; passes: loop-vectorize
; options: -force-vector-width=2 -force-vector-interleave=2
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: An address that is the same for neighbouring lanes is loaded for a part whose lanes are all masked off
; witness: %p = m0 -> 0 vs undefined behaviour: access out of bounds
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define i8 @f(ptr %p) {
entry:
  br label %bb1

bb1:
  %phi = phi i8 [ 3, %entry ], [ %add2, %bb1 ]
  %and = and i8 %phi, 2
  %add = add i8 %phi, %and
  %gep = getelementptr i8, ptr %p, i8 %add
  %load = load i8, ptr %gep, align 1
  %add2 = add i8 %phi, 2
  %cmp = icmp slt i8 %add2, 7
  br i1 %cmp, label %bb1, label %bb2

bb2:
  ret i8 %load
}
