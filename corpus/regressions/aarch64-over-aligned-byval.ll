; codegen: -mtriple=aarch64-unknown-linux-gnu -O2
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: Caller and callee disagree on where a `byval` argument with an alignment of 32 lies
; witness: %p = m0 -> 1 vs 0
define preserve_mostcc i8 @f(ptr byval([64 x i8]) align 32 %p) {
  %load = load i8, ptr %p, align 1
  ret i8 %load
}
