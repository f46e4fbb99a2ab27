; codegen: -mtriple=x86_64-pc-linux-gnu -O2
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: Lanes of `i65` are packed for returning, and a poison one spoils its neighbour
; witness: (<3.2480384e29, 27.75>) -> <poison, 27> vs <0, 213891099>
define <2 x i65> @f(<2 x float> %x) {
  %fptoui = fptoui <2 x float> %x to <2 x i65>
  ret <2 x i65> %fptoui
}
