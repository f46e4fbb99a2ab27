; codegen: -mtriple=x86_64-pc-linux-gnu -O2
; kind: miscompile
; severity: wrong-value
; live: 22.1.8
; what: `uitofp` of an `i256` that is too large for `float` gives a small negative number
; witness: 438153053234532197942928329194243037707950871155129383962895873770258431 -> inf vs -3.7839636e-6
define float @f(i256 %x) {
  %uitofp = uitofp i256 %x to float
  ret float %uitofp
}
