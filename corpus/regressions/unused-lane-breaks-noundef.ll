; passes: instcombine
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: An unused lane of a masked load becomes poison, and the call keeps `noundef`
; witness: mask=<false, false> -> 0 vs undefined behaviour
define i8 @f(ptr %p, <2 x i1> %mask) {
  %v = call noundef <2 x i8> @llvm.masked.load.v2i8.p0(ptr %p, <2 x i1> %mask, <2 x i8> zeroinitializer)
  %r = extractelement <2 x i8> %v, i64 0
  ret i8 %r
}
