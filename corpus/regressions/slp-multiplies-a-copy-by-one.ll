; passes: slp-vectorizer
; kind: miscompile
; severity: fine-print
; live: 22.1.8 23.1.3
; what: A copied lane is multiplied by 1.0, which may change a NaN's bits
; witness: x=a signalling NaN -> the same bits in lane 3 vs a quiet NaN
target triple = "x86_64-unknown-linux-gnu"

define <4 x float> @f(<4 x float> %v, float %x) {
  %v0 = extractelement <4 x float> %v, i64 0
  %v1 = extractelement <4 x float> %v, i64 1
  %v2 = extractelement <4 x float> %v, i64 2
  %p0 = fmul float %v0, %x
  %p1 = fmul float %v1, %x
  %p2 = fmul float %v2, %x
  %r0 = insertelement <4 x float> poison, float %p0, i64 0
  %r1 = insertelement <4 x float> %r0, float %p1, i64 1
  %r2 = insertelement <4 x float> %r1, float %p2, i64 2
  %r3 = insertelement <4 x float> %r2, float %x, i64 3
  ret <4 x float> %r3
}
