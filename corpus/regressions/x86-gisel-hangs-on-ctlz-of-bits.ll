; codegen: -mtriple=x86_64-pc-linux-gnu -O2 -global-isel -global-isel-abort=0
; kind: hang
; severity: crash
; live: 22.1.8 23.1.3
; what: `ctlz` of `<2 x i1>` keeps GlobalISel running for ever
define <2 x i1> @f(<2 x i1> %x) {
  %ctlz = call <2 x i1> @llvm.ctlz.v2i1(<2 x i1> %x, i1 false)
  ret <2 x i1> %ctlz
}
