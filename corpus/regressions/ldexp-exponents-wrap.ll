; passes: instcombine
; kind: miscompile
; severity: wrong-value
; live: 22.1.8
; thread: https://github.com/llvm/llvm-project/issues/199274
; what: Two `ldexp` become one by the sum of their exponents, which wraps
; witness: 3.0 -> inf vs 0.0
target triple = "x86_64-pc-linux-gnu"

define float @f(float %x) {
  %ldexp = call float @llvm.ldexp.f32.i32(float %x, i32 1073741824)
  %ldexp2 = call float @llvm.ldexp.f32.i32(float %ldexp, i32 1073741824)
  ret float %ldexp2
}
