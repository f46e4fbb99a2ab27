; passes: vector-combine
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; thread: https://github.com/llvm/llvm-project/issues/199783
; what: `or disjoint` moves before a bitcast to wider lanes, and keeps its flag
; witness: %x = 1 -> <poison, 1, 1, 1> vs <poison, poison, poison, poison>
target triple = "x86_64-pc-linux-gnu"

define <4 x i16> @f(i64 %x) {
  %bitcast = bitcast i64 %x to <4 x i16>
  %or = or disjoint <4 x i16> %bitcast, splat (i16 1)
  ret <4 x i16> %or
}
