; codegen: -mtriple=riscv64-unknown-linux-gnu -O2 -mattr=+m,+a,+f,+d,+v
; kind: crash
; severity: crash
; live: 22.1.8 23.1.3
; what: `fptoui.sat` to `<2 x i1>` takes a scalable size for a fixed one
define <2 x i1> @f(<2 x float> %x) {
  %sat = call <2 x i1> @llvm.fptoui.sat.v2i1.v2f32(<2 x float> %x)
  ret <2 x i1> %sat
}
