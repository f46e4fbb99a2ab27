; codegen: -mtriple=x86_64-pc-linux-gnu -O0 -mcpu=x86-64-v3
; kind: crash
; severity: crash
; live: 22.1.8 23.1.3
; what: `llvm.canonicalize` on `<2 x half>` cannot be selected with F16C
define <2 x half> @f(<2 x half> %x) {
  %canonicalize = call <2 x half> @llvm.canonicalize.v2f16(<2 x half> %x)
  ret <2 x half> %canonicalize
}
