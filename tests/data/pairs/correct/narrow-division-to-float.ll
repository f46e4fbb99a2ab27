; double has over twice the precision of float plus two bits, so rounding the quotient twice equals rounding it once.
define float @src(float %a, float %b) {
  %x = fpext float %a to double
  %y = fpext float %b to double
  %q = fdiv double %x, %y
  %r = fptrunc double %q to float
  ret float %r
}
define float @tgt(float %a, float %b) {
  %r = fdiv float %a, %b
  ret float %r
}
