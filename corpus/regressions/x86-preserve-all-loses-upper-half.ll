; codegen: -mtriple=x86_64-pc-linux-gnu -O2 -mcpu=x86-64-v3
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: A vector in the register that a `preserve_allcc` callee returns in is taken to be kept
; witness: %x = 33, %p = m0+28, %y = <34.0, nan(0xffc00000), nan(0xffc00000), 32.999992, -1.0, 0.0, 0.0, 2.25>, %q = m1 -> -128 vs 0
define void @f(i8 %x, ptr %p, <8 x float> %y, ptr %q) {
  %call = call preserve_allcc float @callee(i8 %x, ptr %p)
  store <8 x float> %y, ptr %q, align 1
  ret void
}

declare preserve_allcc float @callee(i8, ptr)
