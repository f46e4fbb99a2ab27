; codegen: -mtriple=x86_64-pc-linux-gnu -O2 -global-isel -global-isel-abort=0
; kind: hang
; severity: crash
; live: 22.1.8 23.1.3
; what: The legaliser never finishes `ctpop` of `<2 x i8>`
define <2 x i8> @f(<2 x i8> %x) {
  %ctpop = call <2 x i8> @llvm.ctpop.v2i8(<2 x i8> %x)
  ret <2 x i8> %ctpop
}
