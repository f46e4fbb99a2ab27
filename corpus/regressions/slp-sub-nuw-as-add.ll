; passes: slp-vectorizer
; kind: miscompile
; severity: poison
; live: 22.1.8
; thread: https://github.com/llvm/llvm-project/issues/209023
; what: `sub nuw x, 1` joins a vector `add` as `add nuw x, -1`
; witness: x=6 -> 5 in lane 0 vs poison
target triple = "x86_64-unknown-linux-gnu"

define <2 x i8> @f(i8 %x, i8 %y) {
  %less = sub nuw i8 %x, 1
  %same = add nuw i8 %y, 0
  %half = insertelement <2 x i8> poison, i8 %less, i64 0
  %r = insertelement <2 x i8> %half, i8 %same, i64 1
  ret <2 x i8> %r
}
