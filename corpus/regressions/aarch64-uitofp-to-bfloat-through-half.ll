; codegen: -mtriple=aarch64-unknown-linux-gnu -O2
; kind: miscompile
; severity: wrong-value
; live: 22.1.8
; thread: https://github.com/llvm/llvm-project/pull/190921
; what: A conversion to `bfloat` is rounded through `half`, which overflows
; witness: (<4294967295, -4294967296, 583028121, 3305044050>) -> <4294967296.0, 4294967296.0, 583008256.0, 3305111552.0> vs <inf, inf, inf, inf>
define <4 x bfloat> @f(<4 x i33> %x) {
  %uitofp = uitofp <4 x i33> %x to <4 x bfloat>
  ret <4 x bfloat> %uitofp
}
