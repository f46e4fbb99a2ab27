; A polynomial by fused operations.
define double @f(double %x, double %c) {
  %a = call double @llvm.fma.f64(double %x, double 2.0, double %c)
  %minus = fneg double %x
  %r = call double @llvm.fmuladd.f64(double %a, double %minus, double 1.0)
  ret double %r
}
