; passes: instcombine
; kind: miscompile
; severity: poison
; live: 22.1.8
; what: A `freeze` moves to a call's argument, whose `nofpclass` still makes poison
; witness: %x = -0.0 -> any value vs poison
define float @f(float %x) {
  %maximum = call float @llvm.maximum.f32(float nofpclass(nan ninf nzero nsub nnorm) %x, float 0.000000e+00)
  %freeze = freeze float %maximum
  ret float %freeze
}
