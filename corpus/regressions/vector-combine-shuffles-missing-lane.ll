; passes: vector-combine
; kind: crash
; severity: crash
; live: 22.1.8
; thread: https://github.com/llvm/llvm-project/issues/194355
; what: Two extracts become a shuffle, by an index that the vector lacks
target triple = "aarch64-unknown-linux-gnu"

define float @f(<2 x float> %x) {
  %extract = extractelement <2 x float> %x, i64 -1
  %extract2 = extractelement <2 x float> %x, i64 1
  %fadd = fadd float %extract, %extract2
  ret float %fadd
}
