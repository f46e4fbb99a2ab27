; passes: vector-combine
; kind: crash
; severity: crash
; live: 22.1.8
; needs: assertions
; assertion: cast<Ty>() argument of incompatible type!
; what: A narrowed shift by 0 is taken for an instruction, though it folds to an argument
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

define <2 x i16> @f(<2 x i8> %x) {
  %zext = zext <2 x i8> %x to <2 x i16>
  %lshr = lshr <2 x i16> %zext, zeroinitializer
  ret <2 x i16> %lshr
}
