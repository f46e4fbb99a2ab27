; codegen: -mtriple=x86_64-pc-linux-gnu -O2
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: `fpext` of `<2 x bfloat>` to `fp128` stops at `float`, and returns those bits
; witness: (<1.375, 1.0>) -> <1.375, 1.0> vs <bits(0x7fdf4de6f0003f8000003fb00000), 0.0>
define <2 x fp128> @f(<2 x bfloat> %x) {
  %fpext = fpext <2 x bfloat> %x to <2 x fp128>
  ret <2 x fp128> %fpext
}
