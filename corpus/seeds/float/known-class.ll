; A comparison that the argument's class nearly decides.
define i1 @f(bfloat nofpclass(nan) %x) {
  %wide = fpext bfloat %x to float
  %square = fmul float %wide, %wide
  %r = fcmp ogt float %square, -1.0
  ret i1 %r
}
