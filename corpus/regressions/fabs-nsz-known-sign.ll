; passes: instcombine
; kind: miscompile
; what: The sign bit of `fabs nsz` is taken to be clear, so a comparison gets `samesign`
; thread: https://github.com/llvm/llvm-project/issues/180906
; legal: 23
; live: 22.1.8
; witness: x=0.0 -> false vs poison
; note: The sign bit is taken to be clear, although nsz lets the result be -0.0.
define i1 @f(double %x) {
  %size = call nsz double @llvm.fabs.f64(double %x)
  %bits = bitcast double %size to i64
  %r = icmp sgt i64 %bits, 1
  ret i1 %r
}
