; codegen: -mtriple=riscv64-unknown-linux-gnu -O2 -mattr=+m,+a,+f,+d
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: `vector.compress` goes through memory, where lanes of `i4` do not have a byte each
; witness: (<true, false>, <1, 0>) -> <1, 0> vs <0, 0>
define <2 x i4> @f(<2 x i1> %x, <2 x i4> %y) {
  %compress = call <2 x i4> @llvm.experimental.vector.compress.v2i4(<2 x i4> %y, <2 x i1> %x, <2 x i4> zeroinitializer)
  ret <2 x i4> %compress
}
