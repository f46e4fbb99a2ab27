; codegen: -mtriple=x86_64-pc-linux-gnu -O2
; kind: miscompile
; live: 22.1.8
; witness: (17629185) -> 17694720.0 vs 17563648.0
define bfloat @f(i32 %x) {
  %sitofp = sitofp i32 %x to bfloat
  ret bfloat %sitofp
}
