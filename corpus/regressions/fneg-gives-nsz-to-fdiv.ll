; passes: instcombine
; kind: miscompile
; what: A negation's `nsz` moves to `fdiv`, so `1.0 / 0.0` may have either sign
; live: 22.1.8
; witness: x=1.0, y=0.0 -> -inf vs an infinity of either sign
; note: The nsz moves to the division, where the sign of a zero divisor matters.
define float @f(float %x, float %y) {
  %quotient = fdiv float %x, %y
  %r = fsub nsz float 0.0, %quotient
  ret float %r
}
