; Divisions that may become products with reciprocals.
define double @f(double %x, double %y, double %z) {
  %a = fdiv reassoc arcp double %x, %y
  %b = fdiv reassoc arcp double %a, %z
  %r = fdiv double %b, 4.0
  ret double %r
}
