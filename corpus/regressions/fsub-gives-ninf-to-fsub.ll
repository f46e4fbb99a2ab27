; passes: instcombine
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: `fsub ninf z, (fsub x, y)` swaps the inner operands, and gives that `fsub` `ninf`
; witness: inf, inf -> nan(0x7fc00000) with any of bits 0x80000000 vs poison
target triple = "x86_64-pc-linux-gnu"

define float @f(float %x, float %y) {
  %fsub = fsub float %x, %y
  %fsub2 = fsub ninf float 0.000000e+00, %fsub
  ret float %fsub2
}
