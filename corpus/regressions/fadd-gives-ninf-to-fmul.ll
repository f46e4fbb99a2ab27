; passes: instcombine
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: `y + -x * z` becomes `y - x * z`, and the product gets the sum's `ninf`
; witness: %x = inf, %y = 0.0, %z = 0.0 -> nan(0x7fc00000) with any of bits 0x80000000 vs poison
define float @f(float %x, float %y, float %z) {
  %fneg = fneg float %x
  %fmul = fmul float %fneg, %z
  %fadd = fadd ninf float %y, %fmul
  ret float %fadd
}
