; codegen: -mtriple=aarch64-unknown-linux-gnu -O0
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: `smul.with.overflow` on `<16 x i16>` reports overflow for a product with 1
; witness: (<7, 1, 0, 8, 5, 5, 8, 5, 39, 2, 3, 1, 0, 8, 0, 0>) -> {<7, 1, 0, 8, 5, 5, 8, 5, 39, 2, 3, 1, 0, 8, 0, 0>, <false, false, false, false, false, false, false, false, false, false, false, false, false, false, false, false>} vs {<7, 1, 0, 8, 5, 5, 8, 5, 39, 2, 3, 1, 0, 8, 0, 0>, <true, true, false, true, true, true, true, true, true, true, true, true, false, true, false, false>}
define { <16 x i16>, <16 x i1> } @f(<16 x i16> %x) {
  %overflow = call { <16 x i16>, <16 x i1> } @llvm.smul.with.overflow.v16i16(<16 x i16> %x, <16 x i16> splat (i16 1))
  ret { <16 x i16>, <16 x i1> } %overflow
}
