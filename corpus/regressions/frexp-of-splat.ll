; passes: instcombine
; kind: invalid-ir
; severity: crash
; live: 22.1.8
; thread: https://github.com/llvm/llvm-project/issues/176556
; what: A shuffle moves after `frexp`, and so is applied to a struct
; witness: any x -> two vectors vs a shuffle of a struct
define { <4 x double>, <4 x i32> } @f(<4 x double> %x) {
  %splat = shufflevector <4 x double> %x, <4 x double> poison, <4 x i32> zeroinitializer
  %r = call { <4 x double>, <4 x i32> } @llvm.frexp.v4f64.v4i32(<4 x double> %splat)
  ret { <4 x double>, <4 x i32> } %r
}
