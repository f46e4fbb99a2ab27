; passes: instcombine
; kind: crash
; severity: crash
; live: 22.1.8
; needs: assertions
; assertion: Invalid constantexpr bitcast!
; what: A constant arm of a `select` is cast to a vector whose lanes do not divide its own
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define <6 x half> @f(<6 x half> %x, i1 %y) {
  %bitcast = bitcast <6 x half> %x to <4 x i24>
  %sel = select i1 %y, <4 x i24> %bitcast, <4 x i24> splat (i24 1)
  %bitcast2 = bitcast <4 x i24> %sel to <6 x half>
  ret <6 x half> %bitcast2
}
