; codegen: -mtriple=x86_64-pc-linux-gnu -O2 -mcpu=x86-64-v4
; kind: crash
; severity: crash
; live: 22.1.8 23.1.3
; what: A `bitcast` of `<4 x i1>` to `<1 x i4>` cannot be selected with AVX-512
define <1 x i4> @f(<4 x i1> %x) {
  %bitcast = bitcast <4 x i1> %x to <1 x i4>
  ret <1 x i4> %bitcast
}
