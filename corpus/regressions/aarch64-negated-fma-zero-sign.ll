; codegen: -mtriple=aarch64-unknown-linux-gnu -O2
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: `fneg` of `fma` becomes `fnmadd`, whose zero has the other sign
; witness: (9.223374e18, -0.0, 0.0) -> -0.0 vs 0.0
define float @f(float %x, float %y, float %z) {
  %fma = call float @llvm.fma.f32(float %y, float %x, float %z)
  %fneg = fneg float %fma
  ret float %fneg
}
