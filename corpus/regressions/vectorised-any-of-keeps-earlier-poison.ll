; passes: loop-vectorize
; options: -force-vector-width=1 -force-vector-interleave=3
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: A condition that is poison in one round spoils the result, though a later round chooses anew
; witness: %p = m0+324, %x = 0, %y = 1 -> 1 vs 0
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define i8 @f(ptr %p, i8 %x, i8 %y) {
entry:
  br label %bb1

bb1:
  %phi = phi i8 [ 0, %entry ], [ %sel, %bb1 ]
  %phi2 = phi i8 [ 1, %entry ], [ %add, %bb1 ]
  %add = add i8 %phi2, -1
  %gep = getelementptr i32, ptr %p, i8 %add
  %load = load i8, ptr %gep, align 1
  %cmp = icmp samesign ule i8 %x, %load
  %sel = select i1 %cmp, i8 %y, i8 %phi
  %cmp2 = icmp sgt i8 %phi2, 0
  br i1 %cmp2, label %bb1, label %bb2

bb2:
  ret i8 %sel
}
