; codegen: -mtriple=x86_64-pc-linux-gnu -O2
; kind: crash
; severity: crash
; live: 22.1.8
; what: `frexp` on `<4 x double>` leaves a register without a class
define { <4 x double>, <4 x i32> } @f(<4 x double> %x) {
  %frexp = call { <4 x double>, <4 x i32> } @llvm.frexp.v4f64.v4i32(<4 x double> %x)
  ret { <4 x double>, <4 x i32> } %frexp
}
