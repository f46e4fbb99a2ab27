; passes: vector-combine
; kind: crash
; severity: crash
; live: 22.1.8
; needs: assertions
; assertion: cast<Ty>() argument of incompatible type!
; what: The condition of a `select` of one lane is given a scalar type, and then cast to a vector type
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

define <1 x i8> @f(<1 x i8> %x, <1 x i1> %y, <1 x i8> %z) {
  %sel = select <1 x i1> zeroinitializer, <1 x i8> %z, <1 x i8> zeroinitializer
  %sel2 = select <1 x i1> %y, <1 x i8> %x, <1 x i8> zeroinitializer
  %shuffle = shufflevector <1 x i8> %sel2, <1 x i8> %sel, <1 x i32> zeroinitializer
  ret <1 x i8> %shuffle
}
