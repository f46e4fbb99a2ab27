; Rounding twice, then a saturating conversion.
define i16 @f(float %x) {
  %wide = fpext float %x to double
  %floor = call double @llvm.floor.f64(double %wide)
  %whole = call double @llvm.trunc.f64(double %floor)
  %r = call i16 @llvm.fptosi.sat.i16.f64(double %whole)
  ret i16 %r
}
