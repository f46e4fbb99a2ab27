; passes: loop-reduce
; kind: crash
; severity: crash
; live: 22.1.8
; needs: assertions
; assertion: Loops must remain in LCSSA form!
; what: One inner loop's counter is used in its sibling without a `phi` at the exit
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define void @f(float %x, i8 %y, ptr %p, i1 %z) {
entry:
  br label %bb1

bb1:
  br label %bb2

bb2:
  %phi = phi i8 [ %y, %bb1 ], [ %add, %bb2 ]
  %add = add i8 %phi, 1
  br i1 %z, label %bb2, label %bb3

bb3:
  %phi2 = phi i8 [ %add2, %bb3 ], [ %add, %bb2 ]
  %gep = getelementptr double, ptr %p, i8 %phi2
  store float %x, ptr %gep, align 8
  %add2 = add i8 %phi2, 1
  br i1 false, label %bb3, label %bb1
}
