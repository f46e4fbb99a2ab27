; A product of exponentials under reassoc.
define double @f(double %x, double %y) {
  %a = call reassoc double @llvm.exp2.f64(double %x)
  %b = call reassoc double @llvm.exp2.f64(double %y)
  %r = fmul reassoc double %a, %b
  ret double %r
}
