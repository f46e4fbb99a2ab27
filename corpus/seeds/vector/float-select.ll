; An ordered sum of lanes chosen by comparison.
define double @f(<2 x double> %v, <2 x double> %w) {
  %greater = fcmp ogt <2 x double> %v, %w
  %product = fmul <2 x double> %v, <double 2.0, double 0.5>
  %chosen = select <2 x i1> %greater, <2 x double> %product, <2 x double> %w
  %r = call double @llvm.vector.reduce.fadd.v2f64(double -0.0, <2 x double> %chosen)
  ret double %r
}
