; passes: instcombine
; kind: miscompile
; severity: poison
; live: 22.1.8
; thread: https://github.com/llvm/llvm-project/issues/199284
; what: `fmod` of a NaN becomes `frem nnan`
; witness: false -> a NaN vs poison
target triple = "x86_64-pc-linux-gnu"

define float @f(i1 %x) {
  %sel = select i1 %x, float 1.000000e+00, float 2.000000e+00
  %call = call float @fmodf(float 0x7FF4000000000000, float %sel)
  ret float %call
}

declare float @fmodf(float, float)
