; codegen: -mtriple=armv7-unknown-linux-gnueabihf -O2 -mcpu=cortex-a15
; kind: crash
; severity: crash
; live: 23.1.3
; what: `llvm.canonicalize` on `<2 x float>` cannot be selected
define <2 x float> @f(<2 x float> %x) {
  %canonicalize = call <2 x float> @llvm.canonicalize.v2f32(<2 x float> %x)
  ret <2 x float> %canonicalize
}
