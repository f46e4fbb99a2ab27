; codegen: -mtriple=aarch64-unknown-linux-gnu -O2 -global-isel -global-isel-abort=0
; kind: crash
; severity: crash
; live: 22.1.8
; needs: assertions
; assertion: Cannot expand ISD::SELECT_CC when ISD::SELECT also needs to be
; what: A `select` on compared vectors is to be expanded into an operation that needs expanding too
define <5 x i8> @f(<5 x i128> %x, i1 %y, <5 x half> %z) {
  %cmp = fcmp nnan olt <5 x half> %z, zeroinitializer
  %insert = insertelement <5 x i1> zeroinitializer, i1 %y, i64 0
  %sext = sext <5 x i1> %insert to <5 x i128>
  %and = and <5 x i128> %x, %sext
  %trunc = trunc <5 x i128> %and to <5 x i8>
  %sel = select <5 x i1> %cmp, <5 x i8> %trunc, <5 x i8> zeroinitializer
  ret <5 x i8> %sel
}
