; passes: instcombine
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: `fneg ninf` of `x - y` becomes `fsub ninf`, which is poison for `inf - inf`
; witness: x=y=inf -> a NaN vs poison
define float @f(float %x, float %y) {
  %difference = fsub float %x, %y
  %r = fneg ninf nsz float %difference
  ret float %r
}
