; codegen: -mtriple=x86_64-pc-linux-gnu -O2 -global-isel -global-isel-abort=0
; kind: crash
; severity: crash
; live: 22.1.8
; needs: assertions
; assertion: Unsupported size for G_FCMP
; what: The choice of register banks has no case for `fcmp` on `half`
define i1 @f(half %x) {
  %cmp = fcmp one half %x, %x
  ret i1 %cmp
}
