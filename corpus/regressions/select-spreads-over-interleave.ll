; passes: instcombine
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: A `select` moves after `vector.interleave2`, so its condition spoils the other operand's lanes
; witness: poison -> <0, poison, 0, poison> vs all poison
target triple = "x86_64-pc-linux-gnu"

define <4 x i8> @f(i8 %x) {
  %cmp = icmp ne i8 %x, 0
  %sel = select i1 %cmp, <2 x i8> zeroinitializer, <2 x i8> splat (i8 1)
  %interleave2 = call <4 x i8> @llvm.vector.interleave2.v4i8(<2 x i8> zeroinitializer, <2 x i8> %sel)
  ret <4 x i8> %interleave2
}
