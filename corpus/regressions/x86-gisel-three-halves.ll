; codegen: -mtriple=x86_64-pc-linux-gnu -O2 -global-isel -global-isel-abort=0
; kind: crash
; severity: crash
; live: 22.1.8 23.1.3
; what: An argument of `<3 x half>` is split by a `G_UNMERGE_VALUES` whose sizes do not add up
define <3 x half> @f(<3 x half> %x) {
  ret <3 x half> %x
}
