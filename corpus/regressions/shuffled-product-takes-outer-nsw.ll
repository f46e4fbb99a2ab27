; passes: vector-combine
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: Two products become one, which has the `nsw` of the outer
; witness: %x = <0, 2>, %y = <0, -128> -> <0, 0, 0, 0> vs <0, poison, 0, poison>
target triple = "aarch64-unknown-linux-gnu"

define <4 x i8> @f(<2 x i8> %x, <2 x i8> %y) {
  %mul = mul <2 x i8> %x, %y
  %mul2 = mul nsw <2 x i8> %mul, splat (i8 1)
  %shuffle = shufflevector <2 x i8> %mul2, <2 x i8> poison, <4 x i32> <i32 0, i32 1, i32 0, i32 1>
  ret <4 x i8> %shuffle
}
