; codegen: -mtriple=x86_64-pc-linux-gnu -O2
; options: -regalloc=basic
; kind: crash
; severity: crash
; live: 22.1.8
; what: `llvm.maximum` on `x86_fp80` leaves a comparison of integers that cannot be selected
define x86_fp80 @f(x86_fp80 %x, x86_fp80 %y) {
  %maximum = call x86_fp80 @llvm.maximum.f80(x86_fp80 %y, x86_fp80 %x)
  ret x86_fp80 %maximum
}
