; codegen: -mtriple=aarch64-unknown-linux-gnu -O3 -mattr=+fullfp16,+bf16,+dotprod,+i8mm,+lse
; kind: crash
; severity: crash
; live: 22.1.8
; needs: assertions
; assertion: Unexpected fp-to-xint conversion!
; what: `fptosi` to `i129` reaches the type legaliser, which has no library call for it
define i129 @f(float %x) {
  %fptosi = fptosi float %x to i129
  ret i129 %fptosi
}
