; codegen: -mtriple=aarch64-unknown-linux-gnu -O0
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: `vector.compress` of one lane gives the passthru whatever the mask
; witness: (<127>, <-128>, <true>) -> <-128> vs <127>
define <1 x i8> @f(<1 x i8> %x, <1 x i8> %y, <1 x i1> %z) {
  %compress = call <1 x i8> @llvm.experimental.vector.compress.v1i8(<1 x i8> %y, <1 x i1> %z, <1 x i8> %x)
  ret <1 x i8> %compress
}
