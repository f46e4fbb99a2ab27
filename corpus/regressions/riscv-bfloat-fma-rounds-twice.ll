; codegen: -mtriple=riscv64-unknown-linux-gnu -O2 -mattr=+m,+a,+f,+d
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: `fma` on `bfloat` is rounded to a wider type, and then again
; witness: %x = 2.75, %y = 108.0, %z = 9.183549615799121e-41 -> 298.0 vs 296.0
define bfloat @f(bfloat %x, bfloat %y, bfloat %z) {
  %fma = call bfloat @llvm.fma.bf16(bfloat %x, bfloat %y, bfloat %z)
  ret bfloat %fma
}
