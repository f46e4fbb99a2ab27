; passes: instcombine
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: A `select` between any value and a funnel shift by zero is dropped if a lane of the zero is poison
; witness: <0, 0>, <0, 0>, <0, 1> -> <poison, 0> vs <0, 1>
target triple = "x86_64-pc-linux-gnu"

define <2 x i8> @f(<2 x i8> %x, <2 x i8> %y, <2 x i8> %z) {
  %cmp = icmp ne <2 x i8> %x, <i8 poison, i8 0>
  %fshl = call <2 x i8> @llvm.fshl.v2i8(<2 x i8> %x, <2 x i8> %y, <2 x i8> %x)
  %sel = select <2 x i1> %cmp, <2 x i8> %z, <2 x i8> %fshl
  ret <2 x i8> %sel
}
