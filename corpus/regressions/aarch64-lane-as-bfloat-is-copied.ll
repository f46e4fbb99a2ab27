; codegen: -mtriple=aarch64-unknown-linux-gnu -O0
; kind: crash
; severity: crash
; live: 22.1.8
; needs: assertions
; assertion: unimplemented reg-to-reg copy
; what: A lane of `<4 x i16>` that is used as a `bfloat` leaves a copy between registers that cannot be made
define <4 x i1> @f(<4 x i16> %x, <4 x bfloat> %y) {
  %extract = extractelement <4 x i16> %x, i64 0
  %bitcast = bitcast i16 %extract to bfloat
  %insert = insertelement <4 x bfloat> zeroinitializer, bfloat %bitcast, i64 0
  %cmp = fcmp oeq <4 x bfloat> %y, %insert
  ret <4 x i1> %cmp
}
