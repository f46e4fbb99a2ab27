; The root of a sum of squares.
define float @f(float %x, float %y) {
  %ax = call float @llvm.fabs.f32(float %x)
  %xx = fmul float %ax, %ax
  %yy = fmul float %y, %y
  %sum = fadd float %xx, %yy
  %r = call float @llvm.sqrt.f32(float %sum)
  ret float %r
}
