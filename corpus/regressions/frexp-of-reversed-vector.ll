; passes: instcombine
; kind: crash
; severity: crash
; live: 22.1.8
; thread: https://github.com/llvm/llvm-project/issues/186334
; what: A `vector.reverse` moves after `frexp`, and so is applied to a struct
define { <2 x float>, <2 x i32> } @f(<2 x float> %x) {
  %reverse = call <2 x float> @llvm.vector.reverse.v2f32(<2 x float> %x)
  %frexp = call { <2 x float>, <2 x i32> } @llvm.frexp.v2f32.v2i32(<2 x float> %reverse)
  ret { <2 x float>, <2 x i32> } %frexp
}
