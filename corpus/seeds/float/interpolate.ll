; Linear interpolation under fast-math.
define float @f(float %a, float %b, float %t) {
  %rest = fsub fast float 1.0, %t
  %from = fmul fast float %a, %rest
  %to = fmul fast float %b, %t
  %r = fadd fast float %from, %to
  ret float %r
}
