; codegen: -mtriple=powerpc64le-unknown-linux-gnu -O2
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: `uitofp` of `fptosi` to `i8` loses the truncation between them
define double @f(double %x) {
  %fptosi = fptosi double %x to i8
  %uitofp = uitofp i8 %fptosi to double
  ret double %uitofp
}
