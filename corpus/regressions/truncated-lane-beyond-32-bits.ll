; passes: instcombine
; kind: crash
; severity: crash
; live: 22.1.8
; needs: assertions
; assertion: overflow 32-bits
; what: A lane of a truncated scalable vector is renumbered, though its index does not fit in 32 bits
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define i8 @f(<vscale x 2 x i16> %x) {
  %trunc = trunc <vscale x 2 x i16> %x to <vscale x 2 x i8>
  %extract = extractelement <vscale x 2 x i8> %trunc, i64 -1
  ret i8 %extract
}
