; passes: instcombine
; kind: miscompile
; what: `fmod` of a NaN becomes `frem nnan`
; thread: https://github.com/llvm/llvm-project/issues/199284
; live: 22.1.8
; witness: false -> a NaN vs poison
target triple = "x86_64-pc-linux-gnu"

define float @f(i1 %x) {
  %sel = select i1 %x, float 1.000000e+00, float 2.000000e+00
  %call = call float @fmodf(float 0x7FF4000000000000, float %sel)
  ret float %call
}

declare float @fmodf(float, float)
