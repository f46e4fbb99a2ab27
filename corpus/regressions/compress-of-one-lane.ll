; codegen: -mtriple=x86_64-pc-linux-gnu -O2
; kind: crash
; severity: crash
; live: 22.1.8 23.1.3
; what: The type legaliser cannot scalarise `vector.compress`
define <1 x float> @f(<1 x i1> %x, <1 x float> %y, <1 x float> %z) {
  %compress = call <1 x float> @llvm.experimental.vector.compress.v1f32(<1 x float> %y, <1 x i1> %x, <1 x float> %z)
  ret <1 x float> %compress
}
