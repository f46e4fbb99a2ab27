; codegen: -mtriple=x86_64-unknown-linux-gnu -O2
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: A product with a truncated power of two adds to the exponent, though the truncation may leave 0
; witness: 15 -> -0.0 vs -294912.0

define float @f(i16 %x) {
  %shl = shl i16 1, %x
  %trunc = trunc i16 %shl to i8
  %uitofp = uitofp i8 %trunc to float
  %fmul = fmul float -9.000000e+00, %uitofp
  ret float %fmul
}
