; passes: vector-combine
; kind: miscompile
; severity: fine-print
; live: 23.1.3
; what: A truncation is moved behind an insertion into `undef`, whose other lane becomes poison
; witness: %x = <0, 0> -> <0, undef> vs <0, poison>
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define <2 x i8> @f(<2 x i16> %x) {
  %trunc = trunc <2 x i16> %x to <2 x i8>
  %extract = extractelement <2 x i8> %trunc, i16 0
  %insert = insertelement <2 x i8> undef, i8 %extract, i16 0
  ret <2 x i8> %insert
}
