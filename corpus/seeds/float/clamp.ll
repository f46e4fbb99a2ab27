; Two kinds of minimum and maximum.
define float @f(float %x) {
  %above = call float @llvm.maximum.f32(float %x, float 1.0)
  %below = call float @llvm.minnum.f32(float %above, float 255.0)
  %r = call float @llvm.minnum.f32(float %below, float 100.0)
  ret float %r
}
