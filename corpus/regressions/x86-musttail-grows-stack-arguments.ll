; codegen: -mtriple=x86_64-pc-linux-gnu -O2
; kind: miscompile
; severity: wrong-value
; live: 22.1.8
; what: A `tailcc` call with more stack arguments than its caller's goes wrong
; witness: %p = m0+64, %x = -1, %y = -1, %z = 127, %w = 16, %x4 = -14, %x5 = -1 -> void vs SIGSEGV
define tailcc void @f(ptr %p, i8 %x, i8 %y, i8 %z, i8 %w, i8 %x4, i8 %x5) {
  musttail call tailcc void @callee(i8 %x4, i8 %w, i8 %x5, i8 %x, i8 %z, i8 0, i8 0, i8 %y, ptr %p)
  ret void
}

declare tailcc void @callee(i8, i8, i8, i8, i8, i8, i8, i8, ptr)
