; passes: instcombine
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: `pow(8, x)` becomes `exp2(3 * x)`, and the product gets `ninf` though it may overflow
; witness: x=-1.7e308 -> 0.0 vs poison
declare double @pow(double, double)

define double @f(double %x) {
  %r = call ninf double @pow(double 8.0, double %x)
  ret double %r
}
