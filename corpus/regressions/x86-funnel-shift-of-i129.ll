; codegen: -mtriple=x86_64-pc-linux-gnu -O0
; kind: crash
; severity: crash
; live: 22.1.8
; needs: assertions
; assertion: Unsupported UREM!
; what: `fshl` on `i129` needs a remainder, which has no library call at that width
define i129 @f(i129 %x, i129 %y) {
  %fshl = call i129 @llvm.fshl.i129(i129 %y, i129 %x, i129 %y)
  ret i129 %fshl
}
