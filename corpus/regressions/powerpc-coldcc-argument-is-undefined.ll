; codegen: -mtriple=powerpc64le-unknown-linux-gnu -O3 -mcpu=pwr10
; kind: crash
; severity: crash
; live: 22.1.8 23.1.3
; what: A `coldcc` function saves its argument's register, which the verifier then takes for undefined
define coldcc i1 @f(float %x) {
  %cmp = fcmp ogt float %x, 0.000000e+00
  ret i1 %cmp
}
