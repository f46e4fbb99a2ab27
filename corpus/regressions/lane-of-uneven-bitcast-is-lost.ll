; passes: instcombine
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: A lane of `<3 x float>` cast to `<4 x i24>` is folded away
; witness: <0.0, 0.0, 1.0>, <true, false, false, false> -> <4161536, 0, 0, 0> vs <0, 0, 0, 0>
target triple = "x86_64-pc-linux-gnu"

define <4 x i24> @f(<3 x float> %x, <4 x i1> %y) {
  %bitcast = bitcast <3 x float> %x to <4 x i24>
  %extract = extractelement <4 x i24> %bitcast, i64 3
  %insert = insertelement <4 x i24> poison, i24 %extract, i64 0
  %sel = select <4 x i1> %y, <4 x i24> %insert, <4 x i24> zeroinitializer
  ret <4 x i24> %sel
}
