; codegen: -mtriple=riscv64-unknown-linux-gnu -O2 -mattr=+m,+a,+f,+d
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: `vector.insert` of seven `i4` overwrites the eighth lane too
; witness: %x = <7, 1, 0, -8, 5, 5, -8, 5>, %y = <7, 2, 3, 1, 0, -8, 0> -> <7, 2, 3, 1, 0, -8, 0, 5> vs <7, 2, 3, 1, 0, -8, 0, 0>
define <8 x i4> @f(<8 x i4> %x, <7 x i4> %y) {
  %insert = call <8 x i4> @llvm.vector.insert.v8i4.v7i4(<8 x i4> %x, <7 x i4> %y, i64 0)
  ret <8 x i4> %insert
}
