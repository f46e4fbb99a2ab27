; Each fmuladd decides on its own whether to round the product, so one may fuse while the other splits.
define double @src(double noundef %a, double noundef %b, double noundef %c) {
  %u = call double @llvm.fmuladd.f64(double %a, double %b, double %c)
  %v = call double @llvm.fmuladd.f64(double %u, double %a, double %b)
  ret double %v
}
define double @tgt(double noundef %a, double noundef %b, double noundef %c) {
  %u = call double @llvm.fma.f64(double %a, double %b, double %c)
  %m = fmul double %u, %a
  %v = fadd double %m, %b
  ret double %v
}
