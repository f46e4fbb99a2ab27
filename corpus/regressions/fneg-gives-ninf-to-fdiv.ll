; passes: instcombine
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: `fneg ninf` of a quotient moves to the dividend, which may be infinite
; witness: %x = inf -> nan(0x7fc00000) with any of bits 0x80000000 vs poison
define float @f(float %x) {
  %fdiv = fdiv float %x, %x
  %fneg = fneg ninf float %fdiv
  ret float %fneg
}
