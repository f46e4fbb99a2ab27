; passes: vector-combine
; kind: crash
; severity: crash
; live: 22.1.8
; needs: assertions
; assertion: idx < size()
; what: A mask is looked up at the index of a poison lane
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define <4 x i8> @f(<4 x i8> %x, <4 x i8> %y) {
  %shuffle = shufflevector <4 x i8> %y, <4 x i8> poison, <4 x i32> <i32 0, i32 3, i32 1, i32 1>
  %shuffle2 = shufflevector <4 x i8> %x, <4 x i8> poison, <4 x i32> <i32 2, i32 1, i32 2, i32 1>
  %shuffle3 = shufflevector <4 x i8> %y, <4 x i8> %shuffle2, <4 x i32> <i32 3, i32 4, i32 5, i32 6>
  %shuffle4 = shufflevector <4 x i8> %shuffle3, <4 x i8> poison, <4 x i32> <i32 poison, i32 1, i32 2, i32 1>
  %xor = xor <4 x i8> %shuffle, %shuffle2
  %add = add <4 x i8> %shuffle, %shuffle4
  %shuffle5 = shufflevector <4 x i8> %add, <4 x i8> %xor, <4 x i32> <i32 0, i32 5, i32 6, i32 7>
  ret <4 x i8> %shuffle5
}
