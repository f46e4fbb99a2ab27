; passes: vector-combine
; options: -mcpu=x86-64-v4
; kind: crash
; severity: crash
; live: 22.1.8
; needs: assertions
; assertion: idx < size()
; what: Two compared lanes become one vector comparison, by an index that the vector lacks
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define i1 @f(<2 x float> %x) {
  %extract = extractelement <2 x float> %x, i64 1
  %cmp = fcmp one float %extract, 0.000000e+00
  %extract2 = extractelement <2 x float> %x, i64 1048576
  %cmp2 = fcmp one float %extract2, 0.000000e+00
  %or = or i1 %cmp2, %cmp
  ret i1 %or
}
