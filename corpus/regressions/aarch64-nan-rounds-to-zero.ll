; codegen: -mtriple=aarch64-unknown-linux-gnu -O2
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: Rounding to `bfloat` carries out of a NaN's payload, and leaves a zero
; witness: (nan(0xffffffffffffffff)) -> nan vs 0.0
define bfloat @f(double %x) {
  %fptrunc = fptrunc double %x to bfloat
  ret bfloat %fptrunc
}
