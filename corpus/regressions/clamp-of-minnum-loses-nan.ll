; passes: instcombine
; kind: miscompile
; severity: wrong-value
; live: 23.1.3
; what: A clamp tests the result of `minnum` in place of its operand, which differs for a NaN
; witness: %x = nan(0x7fc00000) -> 1.0 vs 2.0
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define float @f(float %x) {
  %cmp = fcmp ult float %x, 1.000000e+00
  %minnum = call float @llvm.minnum.f32(float %x, float 2.000000e+00)
  %sel = select nnan i1 %cmp, float 1.000000e+00, float %minnum
  ret float %sel
}
