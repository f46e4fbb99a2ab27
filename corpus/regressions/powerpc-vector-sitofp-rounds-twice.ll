; codegen: -mtriple=powerpc64le-unknown-linux-gnu -O2
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: A vector of `i128` is rounded to `double`, and then again to `float`
define <4 x float> @f(<4 x i128> %x) {
  %sitofp = sitofp <4 x i128> %x to <4 x float>
  ret <4 x float> %sitofp
}
