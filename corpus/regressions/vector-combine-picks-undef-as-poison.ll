; passes: vector-combine
; options: -mcpu=x86-64-v4
; kind: miscompile
; severity: fine-print
; live: 22.1.8 23.1.3
; what: A shuffle that picks a lane of `undef` becomes poison
; witness: %x = <0, 0> -> <undef> vs <poison>
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define <1 x i16> @f(<2 x i8> %x) {
  %zext = zext <2 x i8> %x to <2 x i16>
  %shuffle = shufflevector <2 x i16> %zext, <2 x i16> undef, <1 x i32> <i32 3>
  ret <1 x i16> %shuffle
}
