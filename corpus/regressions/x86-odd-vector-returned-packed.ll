; codegen: -mtriple=x86_64-pc-linux-gnu -O2
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: A function returns `<6 x i12>` packed in memory, and its caller reads two bytes for each lane
; witness: (<7, 1, 0, 8, 5, 5>) -> <7, 1, 0, 8, 5, 5> vs <7, 16, 0, 0, 128, 1280>
define <6 x i12> @f(<6 x i12> %x) {
  ret <6 x i12> %x
}
