; passes: slp-vectorizer
; options: -slp-threshold=-100
; kind: crash
; severity: crash
; live: 22.1.8
; needs: assertions
; assertion: BitPosition out of range
; what: The cost model marks a lane that the extracted vector lacks
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

define float @f(<2 x float> %x) {
  %extract = extractelement <2 x float> %x, i64 -1
  %extract2 = extractelement <2 x float> %x, i64 0
  %fsub = fsub float %extract2, %extract
  ret float %fsub
}
