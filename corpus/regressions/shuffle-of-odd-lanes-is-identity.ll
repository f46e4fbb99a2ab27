; passes: vector-combine
; options: -mcpu=x86-64-v4
; kind: invalid-ir
; severity: crash
; live: 22.1.8
; what: A shuffle under a `bitcast` of `<8 x i3>` is rebuilt with the wrong type
target triple = "x86_64-pc-linux-gnu"

define <3 x i1> @f(<8 x i3> %x) {
  %shuffle = shufflevector <8 x i3> %x, <8 x i3> poison, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %bitcast = bitcast <8 x i3> %shuffle to <3 x i8>
  %cmp = icmp ult <3 x i8> %bitcast, zeroinitializer
  ret <3 x i1> %cmp
}
