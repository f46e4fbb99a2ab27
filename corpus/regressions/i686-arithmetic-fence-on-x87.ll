; codegen: -mtriple=i686-unknown-linux-gnu -O2
; kind: crash
; severity: crash
; live: 22.1.8 23.1.3
; what: `arithmetic.fence` keeps a register that no longer exists once x87's stack is laid out
define float @f(float %x) {
  %fence = call float @llvm.arithmetic.fence.f32(float %x)
  ret float %fence
}
