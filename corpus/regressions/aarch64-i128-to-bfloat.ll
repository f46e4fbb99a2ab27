; codegen: -mtriple=aarch64-unknown-linux-gnu -O0
; kind: crash
; severity: crash
; live: 22.1.8
; needs: assertions
; assertion: Don't know how to expand this XINT_TO_FP!
; what: `sitofp` of `i128` to `bfloat` has no expansion
define bfloat @f(i128 %x) {
  %sitofp = sitofp i128 %x to bfloat
  ret bfloat %sitofp
}
