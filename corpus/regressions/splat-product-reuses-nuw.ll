; passes: instcombine
; kind: miscompile
; severity: poison
; live: 22.1.8
; what: A product of splats becomes a splat of another product, which has `nuw`
; witness: <-1, 0> -> <poison, 1> vs <poison, poison>
target triple = "x86_64-pc-linux-gnu"

define <2 x i8> @f(<2 x i8> %x) {
  %shuffle = shufflevector <2 x i8> %x, <2 x i8> %x, <2 x i32> zeroinitializer
  %mul = mul nuw <2 x i8> %shuffle, %x
  %mul2 = mul <2 x i8> %shuffle, %shuffle
  %add = add <2 x i8> %mul2, %mul
  ret <2 x i8> %add
}
