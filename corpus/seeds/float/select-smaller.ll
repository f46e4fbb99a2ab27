; The smaller of two values, by comparison.
define double @f(double %x, double %y) {
  %less = fcmp olt double %x, %y
  %smaller = select i1 %less, double %x, double %y
  %r = fsub double %smaller, 1.0
  ret double %r
}
