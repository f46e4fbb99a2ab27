; passes: slp-vectorizer
; options: -slp-threshold=-100
; kind: crash
; severity: crash
; live: 22.1.8 23.1.3
; what: An array that is built from narrowed values and a poison element is taken for a vector
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

define [4 x i16] @f(i32 %x, [4 x i16] %y) {
  %or = or i32 0, 0
  %trunc = trunc i32 %or to i16
  %trunc2 = trunc i32 %x to i16
  %trunc3 = trunc i32 0 to i16
  %insert = insertvalue [4 x i16] %y, i16 poison, 0
  %insert2 = insertvalue [4 x i16] %insert, i16 %trunc, 1
  %insert3 = insertvalue [4 x i16] %insert2, i16 %trunc2, 2
  %insert4 = insertvalue [4 x i16] %insert3, i16 %trunc3, 3
  ret [4 x i16] %insert4
}
