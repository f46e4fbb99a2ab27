; passes: vector-combine
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: `or disjoint` moves before two `trunc`s, and keeps its flag
; witness: x=y=<256, 0> -> zeros vs poison in lane 0
target triple = "x86_64-unknown-linux-gnu"

define <2 x i8> @f(<2 x i16> %x, <2 x i16> %y) {
  %a = trunc <2 x i16> %x to <2 x i8>
  %b = trunc <2 x i16> %y to <2 x i8>
  %r = or disjoint <2 x i8> %a, %b
  ret <2 x i8> %r
}
