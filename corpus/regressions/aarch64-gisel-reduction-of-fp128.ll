; codegen: -mtriple=aarch64-unknown-linux-gnu -O2 -global-isel -global-isel-abort=0
; kind: crash
; severity: crash
; live: 22.1.8
; needs: assertions
; assertion: Unsupported FPConstant size
; what: The neutral element of a sum is built for every float type but `fp128`
define fp128 @f(fp128 %x, <3 x fp128> %y) {
  %fadd = call reassoc fp128 @llvm.vector.reduce.fadd.v3f128(fp128 %x, <3 x fp128> %y)
  ret fp128 %fadd
}
