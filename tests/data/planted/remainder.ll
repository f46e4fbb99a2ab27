define float @f(float %x, float %y) {
  %sum = fadd float %x, %y
  %rest = frem float %sum, %y
  ret float %rest
}
