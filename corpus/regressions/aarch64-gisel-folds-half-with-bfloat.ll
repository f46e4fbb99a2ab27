; codegen: -mtriple=aarch64-unknown-linux-gnu -O0
; kind: crash
; severity: crash
; live: 22.1.8
; needs: assertions
; assertion: Should only compare APFloats with the same semantics
; what: A `bfloat` constant that is cast to `half` keeps its format, and is folded with a `half`
define half @f() {
  %bitcast = bitcast bfloat 0xR0000 to half
  %maximum = call half @llvm.maximum.f16(half %bitcast, half 0xH0000)
  ret half %maximum
}
