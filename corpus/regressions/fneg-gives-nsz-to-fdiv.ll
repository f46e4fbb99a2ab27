; passes: instcombine
; kind: miscompile
; severity: fine-print
; live: 22.1.8 23.1.3
; what: A negation's `nsz` moves to `fdiv`, so `1.0 / 0.0` may have either sign
; witness: x=1.0, y=0.0 -> -inf vs an infinity of either sign
define float @f(float %x, float %y) {
  %quotient = fdiv float %x, %y
  %r = fsub nsz float 0.0, %quotient
  ret float %r
}
