; codegen: -mtriple=riscv64-unknown-linux-gnu -O2
; kind: crash
; severity: crash
; live: 22.1.8 23.1.3
; what: The type legaliser cannot promote `llvm.arithmetic.fence` on `half`
; witness: any x -> x vs "Do not know how to promote this operator"
define half @f(half %x) {
  %r = call half @llvm.arithmetic.fence.f16(half %x)
  ret half %r
}
