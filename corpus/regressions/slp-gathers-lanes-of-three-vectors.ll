; passes: slp-vectorizer
; options: -slp-threshold=-99999
; kind: crash
; severity: crash
; live: 22.1.8
; needs: assertions
; assertion: Expected only 1 or 2 vectors shuffle.
; what: Lanes that come from three vectors, one of them `undef`, are gathered by one shuffle
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define <4 x float> @f(<2 x i8> %x, <4 x float> %y, i8 %z) {
  %extract = extractelement <2 x i8> %x, i64 0
  %extract2 = extractelement <2 x i8> <i8 undef, i8 0>, i64 0
  %extract3 = extractelement <2 x i8> zeroinitializer, i64 0
  %uitofp = uitofp i8 %extract to float
  %uitofp2 = uitofp i8 %extract2 to float
  %uitofp3 = uitofp i8 %extract3 to float
  %uitofp4 = uitofp i8 %z to float
  %insert = insertelement <4 x float> %y, float %uitofp, i64 0
  %insert2 = insertelement <4 x float> %insert, float %uitofp2, i64 1
  %insert3 = insertelement <4 x float> %insert2, float %uitofp3, i64 2
  %insert4 = insertelement <4 x float> %insert3, float %uitofp4, i64 3
  ret <4 x float> %insert4
}
