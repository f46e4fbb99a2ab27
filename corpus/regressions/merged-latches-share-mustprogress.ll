; passes: loop-simplify
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: Two latches are merged, and the `mustprogress` of one comes to hold for the endless other
; witness: %x = false -> does not return vs undefined behaviour: a loop that must make progress never does
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define i32 @f(i1 %x) {
entry:
  br label %bb1

bb1:
  br i1 %x, label %bb1, label %bb2, !llvm.loop !0

bb2:
  br label %bb1
}

!0 = distinct !{!0, !1, !2, !3}
!1 = !{!"llvm.loop.vectorize.predicate.enable", i1 true}
!2 = !{!"llvm.loop.vectorize.enable", i1 true}
!3 = !{!"llvm.loop.mustprogress"}
