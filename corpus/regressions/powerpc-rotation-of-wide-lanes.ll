; codegen: -mtriple=powerpc64le-unknown-linux-gnu -O0
; kind: crash
; severity: crash
; live: 22.1.8 23.1.3
; what: A rotation of `<2 x i128>` by a variable dies of SIGSEGV
define <2 x i128> @f(<2 x i128> %x, <2 x i128> %y) {
  %fshr = call <2 x i128> @llvm.fshr.v2i128(<2 x i128> %y, <2 x i128> %y, <2 x i128> %x)
  ret <2 x i128> %fshr
}
