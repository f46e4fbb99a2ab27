; passes: indvars
; kind: hang
; severity: crash
; live: 22.1.8 23.1.3
; what: A loop whose `phi` has its own truncation from an unreachable block keeps the pass running for ever
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define void @f(ptr %p, i16 %x, i8 %y) {
entry:
  br label %bb2

bb1:                                              ; No predecessors!
  br label %bb2

bb2:
  %phi = phi i8 [ 0, %entry ], [ %y, %bb2 ], [ %trunc, %bb1 ]
  %phi2 = phi i16 [ 0, %entry ], [ %x, %bb2 ], [ 0, %bb1 ]
  %trunc = trunc i16 %phi2 to i8
  br label %bb2

bb3:                                              ; No predecessors!
  store i8 %phi, ptr %p, align 1
  ret void
}
