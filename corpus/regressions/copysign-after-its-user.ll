; passes: instcombine
; kind: invalid-ir
; live: 22.1.8
; witness: any x -> a float vs a use before its definition
target triple = "x86_64-pc-linux-gnu"

define nofpclass(nan inf) float @f(float %x, float %y, i1 %z) {
  %fmul = fmul float %x, 0.000000e+00
  %sel = select i1 %z, float %fmul, float %y
  ret float %sel
}
