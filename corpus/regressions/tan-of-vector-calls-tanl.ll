; passes: instcombine
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: `sin(x) / cos(x)` on vectors becomes a call of the scalar `tanl`
; witness: %x = <0.0, 0.0> -> no further effect vs call of @tanl
define <2 x float> @f(<2 x float> %x) {
  %sin = call <2 x float> @llvm.sin.v2f32(<2 x float> %x)
  %cos = call <2 x float> @llvm.cos.v2f32(<2 x float> %x)
  %fdiv = fdiv reassoc <2 x float> %sin, %cos
  ret <2 x float> %fdiv
}
