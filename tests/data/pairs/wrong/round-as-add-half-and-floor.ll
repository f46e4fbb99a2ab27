; The addition itself rounds. For %x = 8388609.0 round returns %x and the target returns 8388610.0.
define float @src(float %x) {
  %a = call nnan float @llvm.fabs.f32(float %x)
  %r = call float @llvm.round.f32(float %a)
  ret float %r
}
define float @tgt(float %x) {
  %a = call nnan float @llvm.fabs.f32(float %x)
  %h = fadd float %a, 0.5
  %r = call float @llvm.floor.f32(float %h)
  ret float %r
}
