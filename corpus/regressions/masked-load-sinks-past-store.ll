; passes: instcombine
; kind: miscompile
; severity: wrong-value
; live: 22.1.8
; thread: https://github.com/llvm/llvm-project/issues/215453
; what: A masked load under a `select` is done again at the `select`, after a store to its memory
; witness: p = q -> the old byte vs the new one
target triple = "x86_64-pc-linux-gnu"

define <2 x i8> @f(<2 x i1> %x, ptr %p, ptr %q, i8 %y) {
  %load = call <2 x i8> @llvm.masked.load.v2i8.p0(ptr %p, <2 x i1> %x, <2 x i8> zeroinitializer)
  store i8 %y, ptr %q, align 1
  %sel = select <2 x i1> %x, <2 x i8> %load, <2 x i8> splat (i8 1)
  ret <2 x i8> %sel
}
