; passes: slp-vectorizer
; options: -slp-threshold=-99999
; kind: crash
; severity: crash
; live: 23.1.3
; what: The cost of a tree is sought through a `phi` that has an edge from an unreachable block
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define <2 x i8> @f(<2 x i8> %x, i8 %y, i8 %z) {
entry:
  br label %bb2

bb1:                                              ; No predecessors!
  br label %bb2

bb2:
  %phi = phi i8 [ %z, %entry ], [ %or, %bb2 ], [ %or, %bb1 ]
  %or = or i8 0, %y
  %and = and i8 0, %phi
  br i1 false, label %bb2, label %bb3

bb3:
  %lshr = lshr i8 %or, 0
  %lshr2 = lshr i8 %and, 0
  %insert = insertelement <2 x i8> %x, i8 %lshr, i64 1
  %insert2 = insertelement <2 x i8> %insert, i8 %lshr2, i64 0
  ret <2 x i8> %insert2

bb4:                                              ; No predecessors!
  ret <2 x i8> zeroinitializer
}
