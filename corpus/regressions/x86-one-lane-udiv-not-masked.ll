; codegen: -mtriple=x86_64-pc-linux-gnu -O2
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: `udiv` of `<1 x i4>` shifts in the bits above the lane
; witness: %x = -8 -> <4> vs <-4>
define <1 x i4> @f(i4 %x) {
  %insert = insertelement <1 x i4> zeroinitializer, i4 %x, i64 0
  %udiv = udiv <1 x i4> %insert, splat (i4 2)
  ret <1 x i4> %udiv
}
