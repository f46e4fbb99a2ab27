; codegen: -mtriple=aarch64-unknown-linux-gnu -O2
; kind: miscompile
; severity: wrong-value
; live: 22.1.8
; what: `clmul` of `<2 x i64>` by 1 gives all ones
; witness: (<7, 1>) -> <7, 1> vs <-1, -1>
define <2 x i64> @f(<2 x i64> %x) {
  %clmul = call <2 x i64> @llvm.clmul.v2i64(<2 x i64> %x, <2 x i64> splat (i64 1))
  ret <2 x i64> %clmul
}
