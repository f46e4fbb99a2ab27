; codegen: -mtriple=riscv64-unknown-linux-gnu -O2 -mattr=+m,+a,+f,+d
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: A lane of `fptosi` to `<4 x i1>` that is out of range spoils the others
; witness: %x = <4.15039, 255.625, -1e-45, -1e-45> -> <poison, poison, false, false> vs <false, true, true, true>
define <4 x i1> @f(<4 x float> %x) {
  %fptosi = fptosi <4 x float> %x to <4 x i1>
  ret <4 x i1> %fptosi
}
