; codegen: -mtriple=riscv64-unknown-linux-gnu -O2 -mattr=+m,+a,+f,+d
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: `smin` of `<1 x i8>` compares its argument without extending the sign
; witness: <-128> -> <-128> vs <0>
define <1 x i8> @f(<1 x i8> %x) {
  %smin = call <1 x i8> @llvm.smin.v1i8(<1 x i8> %x, <1 x i8> zeroinitializer)
  ret <1 x i8> %smin
}
