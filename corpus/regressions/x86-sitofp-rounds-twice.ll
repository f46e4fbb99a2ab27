; codegen: -mtriple=x86_64-pc-linux-gnu -O2
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; thread: https://github.com/llvm/llvm-project/issues/71658
; what: An `i32` is rounded to `float`, and then again to `bfloat`. RISC-V does the same
; witness: (17629185) -> 17694720.0 vs 17563648.0
define bfloat @f(i32 %x) {
  %sitofp = sitofp i32 %x to bfloat
  ret bfloat %sitofp
}
