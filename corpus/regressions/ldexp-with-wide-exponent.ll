; codegen: -mtriple=x86_64-pc-linux-gnu -O2 -mcpu=x86-64-v4
; kind: crash
; severity: crash
; live: 22.1.8 23.1.3
; what: The type legaliser cannot expand an exponent that is wider than a register
define float @f(i128 %x, float %y) {
  %ldexp = call float @llvm.ldexp.f32.i128(float %y, i128 %x)
  ret float %ldexp
}
