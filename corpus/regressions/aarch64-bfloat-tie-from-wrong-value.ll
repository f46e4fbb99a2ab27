; codegen: -mtriple=aarch64-unknown-linux-gnu -O2
; kind: miscompile
; severity: wrong-value
; live: 22.1.8
; what: A vector of `bfloat` is rounded to even by a bit of another value than the sum
; witness: (<-9.183549615799121e-41, -20.75, -6.5, -12.125, -9.183549615799121e-41>, <21.0, nan(0xffff), -1.234375, 3.875, 9.183549615799121e-41>) -> <21.0, nan, -7.75, -8.25, 0.0> vs <21.0, nan(0xffff), -7.71875, -8.25, 0.0>
define <5 x bfloat> @f(<5 x bfloat> %x, <5 x bfloat> %y) {
  %fadd = fadd <5 x bfloat> %y, %x
  ret <5 x bfloat> %fadd
}
