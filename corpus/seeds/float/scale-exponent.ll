; Two scalings by powers of two, and a remainder.
define double @f(double %x, i8 %n) {
  %exponent = sext i8 %n to i32
  %a = call double @llvm.ldexp.f64.i32(double %x, i32 %exponent)
  %b = call double @llvm.ldexp.f64.i32(double %a, i32 2)
  %r = frem double %b, 8.0
  ret double %r
}
