; codegen: -mtriple=aarch64-unknown-linux-gnu -O3 -mcpu=cortex-a57
; options: -relocation-model=pic -regalloc=pbqp
; kind: crash
; severity: crash
; live: 22.1.8
; what: A `preserve_allcc` frame stores a pair of registers at an offset that the instruction cannot hold
define preserve_allcc i8 @f(i8 %x, i8 %y, ptr %p, i8 %z, i8 %w, i8 %x4, float %x5, i8 %x6, i8 %x7, ptr %q, i8 %x8, i8 %x9) {
  %add = add i8 %w, %x7
  %call = call i8 @callee(i8 %x8, float 0.000000e+00, i8 %x6, i8 %z, i8 0, i8 0, float %x5, i8 0, ptr %p, i8 0, i8 %y)
  %call2 = call i8 @callee2(ptr %p, i8 %x9, i8 %add, ptr %p, i8 %x, ptr %q)
  %add2 = add i8 %x4, %y
  ret i8 %add2
}

declare i8 @callee(i8, float, i8, i8, i8, i8, float, i8, ptr, i8, i8)

declare i8 @callee2(ptr, i8, i8, ptr, i8, ptr)
