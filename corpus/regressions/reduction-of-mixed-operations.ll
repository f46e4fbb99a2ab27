; passes: vector-combine
; kind: miscompile
; severity: wrong-value
; live: 22.1.8
; what: A chain of shuffles with `xor` and `smax` becomes `vector.reduce.smax`
; witness: %x = <0, 1, 0, 1> -> 0 vs 1
target triple = "aarch64-unknown-linux-gnu"

define i8 @f(<4 x i8> %x) {
  %shuffle = shufflevector <4 x i8> %x, <4 x i8> poison, <4 x i32> <i32 2, i32 3, i32 poison, i32 poison>
  %xor = xor <4 x i8> %x, %shuffle
  %shuffle2 = shufflevector <4 x i8> %xor, <4 x i8> poison, <4 x i32> <i32 1, i32 poison, i32 poison, i32 poison>
  %smax = call <4 x i8> @llvm.smax.v4i8(<4 x i8> %shuffle2, <4 x i8> %xor)
  %extract = extractelement <4 x i8> %smax, i64 0
  ret i8 %extract
}
