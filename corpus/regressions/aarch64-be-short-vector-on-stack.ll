; codegen: -mtriple=aarch64_be-unknown-linux-gnu -O2
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: A `<2 x i8>` argument on the stack is read from other bytes than it was written to
define i8 @f(<16 x float> %x, <16 x float> %y, <2 x i8> %z) {
  %extract = extractelement <2 x i8> %z, i64 0
  ret i8 %extract
}
