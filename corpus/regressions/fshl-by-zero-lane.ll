; passes: instcombine
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; thread: https://github.com/llvm/llvm-project/issues/210605
; what: A lane of `fshl` that shifts by 0 becomes a shift by the full width
; witness: any x -> lane 1 is 0 vs poison
define <2 x i32> @f(<2 x i32> %x) {
  %r = call <2 x i32> @llvm.fshl.v2i32(<2 x i32> zeroinitializer, <2 x i32> %x, <2 x i32> <i32 1, i32 0>)
  ret <2 x i32> %r
}
