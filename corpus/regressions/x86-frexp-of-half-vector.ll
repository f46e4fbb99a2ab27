; codegen: -mtriple=x86_64-pc-linux-gnu -O0 -mcpu=x86-64-v3
; kind: crash
; severity: crash
; live: 22.1.8 23.1.3
; what: `frexp` of `<2 x half>` leaves a copy between registers that cannot be made
define { <2 x half>, <2 x i32> } @f(<2 x half> %x) {
  %frexp = call { <2 x half>, <2 x i32> } @llvm.frexp.v2f16.v2i32(<2 x half> %x)
  ret { <2 x half>, <2 x i32> } %frexp
}
