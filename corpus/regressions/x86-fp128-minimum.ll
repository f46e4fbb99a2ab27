; codegen: -mtriple=x86_64-unknown-linux-gnu -O2
; kind: crash
; severity: crash
; live: 22.1.8
; thread: https://github.com/llvm/llvm-project/issues/139381
; what: `llvm.minimum` on `fp128` leaves a comparison that cannot be selected
; witness: any x, y -> the lesser vs "Cannot select" a setcc of i128
define fp128 @f(fp128 %x, fp128 %y) {
  %r = call fp128 @llvm.minimum.f128(fp128 %x, fp128 %y)
  ret fp128 %r
}
