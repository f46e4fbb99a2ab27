; codegen: -mtriple=aarch64-unknown-linux-gnu -O0
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: GlobalISel and SelectionDAG disagree on how `<2 x i129>` is passed or returned
define <2 x i129> @f(<2 x i129> %x) {
  ret <2 x i129> %x
}
