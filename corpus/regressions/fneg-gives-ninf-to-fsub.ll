; passes: instcombine
; kind: miscompile
; what: `fneg ninf` of `x - y` becomes `fsub ninf`, which is poison for `inf - inf`
; live: 22.1.8
; witness: x=y=inf -> a NaN vs poison
; note: The ninf was about the difference, and now also covers its operands.
define float @f(float %x, float %y) {
  %difference = fsub float %x, %y
  %r = fneg ninf nsz float %difference
  ret float %r
}
