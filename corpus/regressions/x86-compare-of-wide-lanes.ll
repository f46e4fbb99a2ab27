; codegen: -mtriple=x86_64-pc-linux-gnu -O2
; kind: miscompile
; severity: wrong-value
; live: 23.1.3
; what: A signed comparison of `<2 x i128>` with 1 is false for positive lanes
; witness: %x = <1, 8> -> <true, true> vs <false, false>
define <2 x i1> @f(<2 x i128> %x) {
  %cmp = icmp sge <2 x i128> %x, splat (i128 1)
  ret <2 x i1> %cmp
}
