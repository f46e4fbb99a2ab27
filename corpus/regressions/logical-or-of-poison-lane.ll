; passes: instcombine
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: A logical `or` is replaced by its second operand, which has a poison lane
; witness: <0, 0> -> <true, true> vs <true, poison>
target triple = "x86_64-pc-linux-gnu"

define <2 x i1> @f(<2 x i128> %x) {
  %cmp = icmp ult <2 x i128> %x, <i128 42535295865117307932921825928971026432, i128 poison>
  %cmp2 = icmp ult <2 x i128> %x, splat (i128 1)
  %sel = select <2 x i1> %cmp2, <2 x i1> splat (i1 true), <2 x i1> %cmp
  ret <2 x i1> %sel
}
