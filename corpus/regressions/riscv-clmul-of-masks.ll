; codegen: -mtriple=riscv64-unknown-linux-gnu -O0 -mattr=+m,+a,+f,+d,+v
; kind: crash
; severity: crash
; live: 23.1.3
; what: `clmul` of `<2 x i1>` leaves a comparison of masks that cannot be selected
define <2 x i1> @f(<2 x i1> %x) {
  %clmul = call <2 x i1> @llvm.clmul.v2i1(<2 x i1> %x, <2 x i1> %x)
  ret <2 x i1> %clmul
}
