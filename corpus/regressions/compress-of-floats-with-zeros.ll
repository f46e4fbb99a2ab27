; codegen: -mtriple=x86_64-pc-linux-gnu -O2
; kind: crash
; severity: crash
; live: 22.1.8 23.1.3
; what: `vector.compress` of floats with a constant passthru makes an integer constant of a float's type
define <2 x float> @f(<2 x i1> %x, <2 x float> %y) {
  %compress = call <2 x float> @llvm.experimental.vector.compress.v2f32(<2 x float> %y, <2 x i1> %x, <2 x float> zeroinitializer)
  ret <2 x float> %compress
}
