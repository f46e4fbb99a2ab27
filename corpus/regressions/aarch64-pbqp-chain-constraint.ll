; codegen: -mtriple=aarch64_be-unknown-linux-gnu -O3 -mcpu=cortex-a57
; options: -relocation-model=pic -regalloc=pbqp
; kind: crash
; severity: crash
; live: 22.1.8 23.1.3
; what: The constraint for Cortex-A57's chains of products dies of SIGSEGV under the PBQP allocator
define float @f(float %x) {
  %fma = call float @llvm.fma.f32(float %x, float %x, float poison)
  ret float %fma
}
