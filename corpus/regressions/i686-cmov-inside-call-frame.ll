; codegen: -mtriple=i686-unknown-linux-gnu -O3 -mcpu=nehalem
; kind: crash
; severity: crash
; live: 22.1.8 23.1.3
; what: A conditional move inside a library call's frame becomes blocks that forget the frame's size
define <2 x i128> @f(<2 x float> %x) {
  %sat = call <2 x i128> @llvm.fptoui.sat.v2i128.v2f32(<2 x float> %x)
  ret <2 x i128> %sat
}
