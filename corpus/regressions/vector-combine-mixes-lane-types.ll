; passes: vector-combine
; kind: invalid-ir
; severity: crash
; live: 22.1.8
; what: An `and` of shuffles is rebuilt on operands of different types
target triple = "aarch64-unknown-linux-gnu"

define <3 x i16> @f(<3 x i16> %x, <2 x i24> %y) {
  %shuffle = shufflevector <2 x i24> %y, <2 x i24> poison, <2 x i32> zeroinitializer
  %bitcast = bitcast <2 x i24> %shuffle to <3 x i16>
  %and = and <3 x i16> %x, %bitcast
  ret <3 x i16> %and
}
