; passes: slp-vectorizer
; options: -slp-threshold=-99999
; kind: crash
; severity: crash
; live: 22.1.8
; needs: assertions
; assertion: cast<Ty>() argument of incompatible type!
; what: The flag of `abs` is checked on a lane that is only a copy, as if it were a subtraction
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define <2 x i8> @f(i8 %x, <2 x i8> %y) {
  %sub = sub i8 0, %x
  %or = or i8 0, %x
  %abs = call i8 @llvm.abs.i8(i8 %sub, i1 true)
  %abs2 = call i8 @llvm.abs.i8(i8 %or, i1 true)
  %insert = insertelement <2 x i8> %y, i8 %abs, i64 1
  %insert2 = insertelement <2 x i8> %insert, i8 %abs2, i64 0
  ret <2 x i8> %insert2
}
