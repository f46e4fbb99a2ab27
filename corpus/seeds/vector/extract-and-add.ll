; Two lanes combined as scalars and put back.
define <4 x float> @f(<4 x float> %v) {
  %a = extractelement <4 x float> %v, i64 0
  %b = extractelement <4 x float> %v, i64 1
  %sum = fadd float %a, %b
  %r = insertelement <4 x float> %v, float %sum, i64 3
  ret <4 x float> %r
}
