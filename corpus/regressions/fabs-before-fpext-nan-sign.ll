; passes: instcombine
; kind: miscompile
; severity: fine-print
; live: 22.1.8 23.1.3
; what: `fabs` moves before `fpext`, which may set a NaN's sign again
; witness: x=a NaN -> a positive NaN vs a NaN of either sign
define float @f(half %x) {
  %wide = fpext half %x to float
  %r = call float @llvm.fabs.f32(float %wide)
  ret float %r
}
