; codegen: -mtriple=aarch64-unknown-linux-gnu -O2 -global-isel -global-isel-abort=0
; kind: crash
; severity: crash
; live: 22.1.8
; needs: assertions
; assertion: Does not work at smaller bitwidths.
; what: The multiplier for a division by a constant is sought for `i1`, which has none
define i1 @f(i1 %x) {
  %srem = srem i1 %x, true
  ret i1 %srem
}
