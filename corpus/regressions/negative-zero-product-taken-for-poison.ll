; passes: instcombine
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: `x * 0.0` is taken never to be -0.0, and so to break `nofpclass(nan pzero)`
; witness: -1.0 -> -0.0 vs poison
target triple = "x86_64-pc-linux-gnu"

define nofpclass(nan pinf pzero psub) float @f(float %x) {
  %fmul = fmul float %x, 0.000000e+00
  ret float %fmul
}
