; codegen: -mtriple=x86_64-pc-linux-gnu -O0
; kind: crash
; severity: crash
; live: 22.1.8
; what: A `preserve_nonecc` call with a `byval` argument runs out of registers at `-O0`
define preserve_nonecc float @f(i8 %x, float %y, ptr %p, float %z, ptr %q) {
  %call = tail call preserve_nonecc float @callee(float 0.000000e+00, i8 %x, float %z, float 0.000000e+00, ptr %p, ptr byval([64 x i8]) %q, float %z, float %y, float %y)
  ret float %call
}

declare preserve_nonecc float @callee(float, i8, float, float, ptr, ptr, float, float, float)
