; codegen: -mtriple=x86_64-pc-linux-gnu -O2
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; thread: https://github.com/llvm/llvm-project/pull/199177
; what: An `i64` exponent of `ldexp` is cut to 32 bits
; witness: %x = 119695219506544639, %y = -10.231861 -> -inf vs -5.1159306
define float @f(i64 %x, float %y) {
  %ldexp = call float @llvm.ldexp.f32.i64(float %y, i64 %x)
  ret float %ldexp
}
