; passes: instcombine
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: A division by `powi` becomes a product, and the new `powi` gets `ninf`
; witness: 0, inf -> 0.0 vs poison
target triple = "x86_64-pc-linux-gnu"

define float @f(i8 %x, float %y) {
  %powi = call float @llvm.powi.f32.i8(float %y, i8 %x)
  %fdiv = fdiv reassoc ninf arcp float 0.000000e+00, %powi
  ret float %fdiv
}
