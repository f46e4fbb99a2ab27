; passes: instcombine
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: `fpext` of `uitofp` to `half` becomes one conversion, though the `half` overflows
; witness: %x = false -> inf vs 2.8823038e17
define float @f(i1 %x) {
  %zext = zext i1 %x to i64
  %ashr = ashr i64 288230376151711744, %zext
  %uitofp = uitofp i64 %ashr to half
  %fpext = fpext half %uitofp to float
  ret float %fpext
}
