; passes: instcombine
; kind: miscompile
; severity: fine-print
; live: 22.1.8
; what: `maxnum(maxnum(x, 0.0), sNaN)` becomes `x`
; witness: -1.0 -> 0.0 or a NaN vs -1.0
target triple = "x86_64-pc-linux-gnu"

define float @f(float %x) {
  %maxnum = call float @llvm.maxnum.f32(float %x, float 0.000000e+00)
  %maxnum2 = call float @llvm.maxnum.f32(float %maxnum, float 0x7FF4000000000000)
  ret float %maxnum2
}
