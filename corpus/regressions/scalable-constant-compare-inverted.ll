; passes: instcombine
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: A signed comparison of constant `<vscale x 2 x i1>` is folded to its opposite
; witness: no input -> <false, true> vs <true, false>
define <vscale x 2 x i1> @f() {
  %mask = insertelement <vscale x 2 x i1> splat (i1 true), i1 false, i64 0
  %r = icmp slt <vscale x 2 x i1> %mask, zeroinitializer
  ret <vscale x 2 x i1> %r
}
