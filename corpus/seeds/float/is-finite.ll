; A test for finite values from two comparisons.
define i1 @f(double %x) {
  %size = call double @llvm.fabs.f64(double %x)
  %bounded = fcmp une double %size, 0x7FF0000000000000
  %number = fcmp ord double %x, 0.0
  %r = and i1 %bounded, %number
  ret i1 %r
}
