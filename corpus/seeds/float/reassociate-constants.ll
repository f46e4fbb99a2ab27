; Constants that may be gathered under reassoc.
define double @f(double %x) {
  %a = fmul reassoc nsz double %x, 3.0
  %b = fadd reassoc nsz double %a, 2.0
  %c = fmul reassoc nsz double %b, 0.5
  %r = fadd reassoc nsz double %c, %x
  ret double %r
}
