; Negations around a product and a difference.
define float @f(float %x, float %y) {
  %nx = fneg float %x
  %product = fmul float %nx, %y
  %difference = fsub float %y, %product
  %r = fneg float %difference
  ret float %r
}
