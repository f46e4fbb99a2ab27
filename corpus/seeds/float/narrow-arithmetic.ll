; Single-precision values added in double precision.
define float @f(float %x, float %y) {
  %wx = fpext float %x to double
  %wy = fpext float %y to double
  %sum = fadd double %wx, %wy
  %r = fptrunc double %sum to float
  ret float %r
}
