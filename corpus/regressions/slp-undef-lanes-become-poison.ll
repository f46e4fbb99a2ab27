; passes: slp-vectorizer
; options: -slp-threshold=-10
; kind: miscompile
; severity: fine-print
; live: 22.1.8 23.1.3
; what: The `undef` lanes of a vector whose first lane is inserted twice become poison
; witness: none -> <0, undef, undef, undef> vs <0, poison, poison, poison>
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define <4 x i8> @f() {
entry:
  br label %bb1

bb1:
  %phi = phi i8 [ 0, %entry ]
  %phi2 = phi i8 [ 0, %entry ]
  %insert = insertelement <4 x i8> undef, i8 %phi, i8 0
  %insert2 = insertelement <4 x i8> %insert, i8 %phi2, i8 0
  ret <4 x i8> %insert2
}
