; passes: instcombine
; kind: miscompile
; what: An unused lane of a masked load becomes poison, and the call keeps `noundef`
; live: 22.1.8
; witness: mask=<false, false> -> 0 vs undefined behaviour
; note: The unused lane of the last operand becomes poison, and the call keeps noundef.
define i8 @f(ptr %p, <2 x i1> %mask) {
  %v = call noundef <2 x i8> @llvm.masked.load.v2i8.p0(ptr %p, <2 x i1> %mask, <2 x i8> zeroinitializer)
  %r = extractelement <2 x i8> %v, i64 0
  ret i8 %r
}
