; passes: instcombine
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: A `select` after a masked load goes, though a lane of the passthru is poison
; witness: <false, false>, null -> <0, 0> vs <poison, 0>
target triple = "x86_64-pc-linux-gnu"

define <2 x i8> @f(<2 x i1> %x, ptr %p) {
  %load = call <2 x i8> @llvm.masked.load.v2i8.p0(ptr %p, <2 x i1> %x, <2 x i8> <i8 poison, i8 0>)
  %sel = select <2 x i1> %x, <2 x i8> %load, <2 x i8> zeroinitializer
  ret <2 x i8> %sel
}
