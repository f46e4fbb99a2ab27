; codegen: -mtriple=x86_64-pc-linux-gnu -O2
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: One poison lane in a funnel shift's amount makes all lanes all ones
; witness: (<7, 1>, <0, 8>) -> <poison, 8> vs <-1, -1>
define <2 x i8> @f(<2 x i8> %x, <2 x i8> %y) {
  %fshl = call <2 x i8> @llvm.fshl.v2i8(<2 x i8> %y, <2 x i8> %x, <2 x i8> <i8 poison, i8 0>)
  ret <2 x i8> %fshl
}
