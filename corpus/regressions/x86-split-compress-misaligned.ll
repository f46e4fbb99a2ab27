; codegen: -mtriple=x86_64-pc-linux-gnu -O2 -mcpu=x86-64-v4
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: A `vector.compress` that is split in two stores its upper half as if that were aligned, and dies of SIGSEGV
define <32 x float> @f(<32 x i1> %x, <32 x float> %y) {
  %compress = call <32 x float> @llvm.experimental.vector.compress.v32f32(<32 x float> %y, <32 x i1> %x, <32 x float> zeroinitializer)
  ret <32 x float> %compress
}
