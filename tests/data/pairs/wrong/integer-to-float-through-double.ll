; Rounding twice differs from rounding once. %x = 2^60 + 2^36 + 1 gives 2^60 + 2^37 directly, 2^60 via double.
define float @src(i64 %x) {
  %r = sitofp i64 %x to float
  ret float %r
}
define float @tgt(i64 %x) {
  %d = sitofp i64 %x to double
  %r = fptrunc double %d to float
  ret float %r
}
