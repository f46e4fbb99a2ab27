; codegen: -mtriple=x86_64-pc-linux-gnu -O2 -mcpu=x86-64-v3
; kind: crash
; severity: crash
; live: 23.1.3
; what: `add` of `<2 x i128>` dies of SIGFPE with AVX2
define <2 x i128> @f(<2 x i128> %x) {
  %add = add <2 x i128> %x, %x
  ret <2 x i128> %add
}
