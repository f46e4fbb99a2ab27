; codegen: -mtriple=x86_64-pc-linux-gnu -O0
; kind: crash
; severity: crash
; live: 22.1.8 23.1.3
; what: A `preserve_allcc` function stores an argument's register that the verifier takes for undefined
define preserve_allcc void @f(i8 %x, float %y, i8 %z, float %w, i8 %x4, i8 %x5, i8 %x6, float %x7, ptr %p) {
  call void (ptr, float, i8, i8, float, float, i8, ...) @callee(ptr %p, float %x7, i8 %z, i8 %x, float %w, float %w, i8 %x6, i8 %x5, float 0.000000e+00, i8 %x4, i8 0, float %y)
  ret void
}

declare void @callee(ptr, float, i8, i8, float, float, i8, ...)
