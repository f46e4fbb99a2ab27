; codegen: -mtriple=aarch64-unknown-linux-gnu -O2
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; thread: https://github.com/llvm/llvm-project/issues/210207
; what: A vector of `i32` is rounded to `float`, and then again to `bfloat`
; witness: (<255328255, 0>) -> <254803968.0, 0.0> vs <255852544.0, 0.0>
define <2 x bfloat> @f(<2 x i32> %x) {
  %sitofp = sitofp <2 x i32> %x to <2 x bfloat>
  ret <2 x bfloat> %sitofp
}
