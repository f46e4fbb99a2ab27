; passes: loop-vectorize
; options: -force-vector-width=4 -tail-folding-policy=must-fold-tail
; kind: miscompile
; severity: poison
; live: 23.1.3
; what: The first value of a counter is computed as its start plus 0 times a step that may be poison
; witness: %x = poison, %p = m0 -> 0 vs poison
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define void @f(i8 %x, ptr %p) {
entry:
  br label %bb1

bb1:
  %phi = phi i8 [ 0, %entry ], [ %add, %bb1 ]
  %phi2 = phi i8 [ 0, %entry ], [ %add2, %bb1 ]
  %add = add i8 %phi, %x
  %gep = getelementptr i32, ptr %p, i8 %phi2
  store i8 %phi, ptr %gep, align 1
  %add2 = add i8 %phi2, 1
  %cmp = icmp ult i8 %add2, 9
  br i1 %cmp, label %bb1, label %bb2

bb2:
  ret void
}
