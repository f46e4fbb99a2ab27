; codegen: -mtriple=aarch64_be-unknown-linux-gnu -O2
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: A `select` of two zeros on their own comparison gives the zero of the other sign
; witness: none -> -0.0 vs 0.0
define float @f() {
  %cmp = fcmp ult float -0.000000e+00, 0.000000e+00
  %sel = select i1 %cmp, float 0.000000e+00, float -0.000000e+00
  ret float %sel
}
