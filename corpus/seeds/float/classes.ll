; A class test joined with a comparison.
define i1 @f(float %x) {
  %minus = fneg float %x
  %subnormal = call i1 @llvm.is.fpclass.f32(float %minus, i32 144)
  %zero = fcmp oeq float %x, 0.0
  %r = or i1 %subnormal, %zero
  ret i1 %r
}
