; codegen: -mtriple=aarch64-unknown-linux-gnu -O3 -mattr=+fullfp16,+bf16,+dotprod,+i8mm,+lse
; kind: crash
; severity: crash
; live: 22.1.8 23.1.3
; thread: https://github.com/llvm/llvm-project/issues/219695
; what: The type legaliser scalarises `ldexp` as if both operands had one type
define <2 x fp128> @f(<2 x i8> %x, <2 x fp128> %y) {
  %ldexp = call <2 x fp128> @llvm.ldexp.v2f128.v2i8(<2 x fp128> %y, <2 x i8> %x)
  ret <2 x fp128> %ldexp
}
