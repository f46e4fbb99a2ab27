; codegen: -mtriple=i686-unknown-linux-gnu -O2 -mcpu=pentium4
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: `lround` to `i64` calls a function that returns 32 bits, and leaves the upper half as it was
; witness: %x = 2.8066406 -> 3 vs 12884901891
define i64 @f(float %x) {
  %lround = call i64 @llvm.lround.i64.f32(float %x)
  ret i64 %lround
}
