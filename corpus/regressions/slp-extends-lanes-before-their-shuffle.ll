; passes: slp-vectorizer
; options: -slp-threshold=-99999
; kind: invalid-ir
; severity: crash
; live: 22.1.8 23.1.3
; what: Six lanes that are extended in two ways are widened before the shuffle that joins them
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define <8 x i64> @f(i8 %x, i8 %y, i8 %z, i8 %w, i8 %x4, i8 %x5, <8 x i64> %x6) {
  %sext = sext i8 %x5 to i64
  %sext2 = sext i8 %x4 to i64
  %zext = zext i8 %w to i64
  %sext3 = sext i8 %z to i64
  %insert = insertelement <8 x i64> %x6, i64 %sext, i64 0
  %insert2 = insertelement <8 x i64> %insert, i64 %sext2, i64 7
  %insert3 = insertelement <8 x i64> %insert2, i64 %zext, i64 2
  %sext4 = sext i8 %y to i64
  %insert4 = insertelement <8 x i64> %insert3, i64 %sext4, i64 6
  %insert5 = insertelement <8 x i64> %insert4, i64 %sext3, i64 1
  %zext2 = zext i8 %x to i64
  %insert6 = insertelement <8 x i64> %insert5, i64 %zext2, i64 4
  ret <8 x i64> %insert6
}
