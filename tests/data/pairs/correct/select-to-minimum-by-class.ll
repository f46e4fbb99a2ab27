; With NaN and negative zero excluded by nofpclass, a compare and select agrees with llvm.minimum.
define double @src(double nofpclass(nan nzero) %a, double nofpclass(nan nzero) %b) {
  %c = fcmp ult double %a, %b
  %r = select i1 %c, double %a, double %b
  ret double %r
}
define nofpclass(nan nzero) double @tgt(double nofpclass(nan nzero) %a, double nofpclass(nan nzero) %b) {
  %r = call nnan double @llvm.minimum.f64(double %b, double %a)
  ret double %r
}
