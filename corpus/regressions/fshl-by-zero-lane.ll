; passes: instcombine
; kind: miscompile
; what: A lane of `fshl` that shifts by 0 becomes a shift by the full width
; thread: https://github.com/llvm/llvm-project/issues/210605
; live: 22.1.8
; witness: any x -> lane 1 is 0 vs poison
; note: A lane that shifts by 0 becomes a right shift by the full width.
define <2 x i32> @f(<2 x i32> %x) {
  %r = call <2 x i32> @llvm.fshl.v2i32(<2 x i32> zeroinitializer, <2 x i32> %x, <2 x i32> <i32 1, i32 0>)
  ret <2 x i32> %r
}
