; codegen: -mtriple=x86_64-pc-linux-gnu -O2
; kind: miscompile
; what: An `i32` is rounded to `float`, and then again to `bfloat`. RISC-V does the same
; thread: https://github.com/llvm/llvm-project/issues/71658
; live: 22.1.8
; witness: (17629185) -> 17694720.0 vs 17563648.0
define bfloat @f(i32 %x) {
  %sitofp = sitofp i32 %x to bfloat
  ret bfloat %sitofp
}
