; passes: instcombine
; kind: crash
; severity: crash
; live: 22.1.8
; needs: assertions
; assertion: Unexpected scaling factor
; what: A shuffle's mask is scaled across a `bitcast` whose lane counts do not divide
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define <16 x i7> @f(<7 x half> %x, <16 x i7> %y) {
  %bitcast = bitcast <7 x half> %x to <16 x i7>
  %shuffle = shufflevector <16 x i7> %bitcast, <16 x i7> %y, <2 x i32> <i32 1, i32 1>
  %shuffle2 = shufflevector <2 x i7> %shuffle, <2 x i7> poison, <16 x i32> <i32 0, i32 1, i32 0, i32 1, i32 0, i32 1, i32 0, i32 1, i32 0, i32 1, i32 0, i32 1, i32 0, i32 1, i32 0, i32 1>
  ret <16 x i7> %shuffle2
}
