; passes: instcombine
; kind: miscompile
; what: `pow(8, x)` becomes `exp2(3 * x)`, and the product gets `ninf` though it may overflow
; live: 22.1.8
; witness: x=-1.7e308 -> 0.0 vs poison
; note: It becomes exp2(3 * x), and the product, which may overflow, gets the ninf.
declare double @pow(double, double)

define double @f(double %x) {
  %r = call ninf double @pow(double 8.0, double %x)
  ret double %r
}
