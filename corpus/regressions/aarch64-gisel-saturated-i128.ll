; codegen: -mtriple=aarch64-unknown-linux-gnu -O0
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; thread: https://github.com/llvm/llvm-project/issues/215567
; what: `fptosi.sat` from `half` to `i128` is done in 64 bits and extended with zeros
; witness: (-3054.0) -> -3054 vs 18446744073709548562
define i128 @f(half %x) {
  %sat = call i128 @llvm.fptosi.sat.i128.f16(half %x)
  ret i128 %sat
}
