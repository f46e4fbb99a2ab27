; Library calls that have cheaper forms.
declare double @pow(double, double) nounwind willreturn memory(none)
declare double @fabs(double) nounwind willreturn memory(none)
declare double @cos(double) nounwind willreturn memory(none)

define double @f(double %x) {
  %square = call double @pow(double %x, double 2.0)
  %size = call double @fabs(double %x)
  %cosine = call double @cos(double %size)
  %r = fadd double %square, %cosine
  ret double %r
}
