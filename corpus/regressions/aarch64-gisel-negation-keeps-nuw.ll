; codegen: -mtriple=aarch64-unknown-linux-gnu -O2 -global-isel -global-isel-abort=0
; kind: miscompile
; severity: wrong-value
; live: 23.1.3
; thread: https://github.com/llvm/llvm-project/issues/203972
; what: `mul nuw x, -1` becomes a negation that keeps `nuw`, and so is taken to be 0
; witness: %x = 1 -> -1 vs 0
define i8 @f(i8 %x) {
  %mul = mul nuw i8 %x, -1
  %ashr = ashr i8 %mul, 1
  ret i8 %ashr
}
