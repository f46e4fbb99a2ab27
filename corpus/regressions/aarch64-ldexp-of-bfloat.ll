; codegen: -mtriple=aarch64-unknown-linux-gnu -O0
; kind: crash
; severity: crash
; live: 22.1.8
; thread: https://github.com/llvm/llvm-project/pull/190805
; what: `ldexp` on `bfloat` leaves an extension that cannot be selected
define bfloat @f(i1 %x, bfloat %y) {
  %ldexp = call bfloat @llvm.ldexp.bf16.i1(bfloat %y, i1 %x)
  ret bfloat %ldexp
}
