; passes: instcombine
; kind: miscompile
; severity: fine-print
; live: 22.1.8
; legal: 23
; thread: https://github.com/llvm/llvm-project/issues/180906
; what: The sign bit of `fabs nsz` is taken to be clear, so a comparison gets `samesign`
; witness: x=0.0 -> false vs poison
define i1 @f(double %x) {
  %size = call nsz double @llvm.fabs.f64(double %x)
  %bits = bitcast double %size to i64
  %r = icmp sgt i64 %bits, 1
  ret i1 %r
}
