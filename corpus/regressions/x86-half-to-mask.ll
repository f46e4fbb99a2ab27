; codegen: -mtriple=x86_64-pc-linux-gnu -O2 -mcpu=x86-64-v4
; kind: crash
; severity: crash
; live: 22.1.8 23.1.3
; what: A `bitcast` of `half` to `<16 x i1>` cannot be selected with AVX-512
define <16 x i1> @f(half %x) {
  %bitcast = bitcast half %x to <16 x i1>
  ret <16 x i1> %bitcast
}
