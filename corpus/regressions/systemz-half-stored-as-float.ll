; codegen: -mtriple=s390x-unknown-linux-gnu -O2 -mcpu=z14
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: A `half` with a negative displacement is stored by the instruction for `float`, which writes four bytes
; witness: %p = m0+64, %x = -inf -> 0 vs -4
define void @f(ptr %p, half %x) {
  %gep = getelementptr i8, ptr %p, i64 -1
  store half %x, ptr %gep, align 1
  ret void
}
