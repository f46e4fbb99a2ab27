; codegen: -mtriple=aarch64-unknown-linux-gnu -O0
; kind: crash
; severity: crash
; live: 22.1.8
; needs: assertions
; assertion: ArgVT == MVT::i16
; what: A `bitcast` of `<2 x i8>` to `half` is lowered as if its operand were an `i16`
define half @f(<2 x i8> %x) {
  %bitcast = bitcast <2 x i8> %x to half
  ret half %bitcast
}
