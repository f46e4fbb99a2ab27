; codegen: -mtriple=aarch64-unknown-linux-gnu -O2 -mattr=+sve2
; kind: crash
; severity: crash
; live: 22.1.8
; needs: assertions
; assertion: Invalid type for split vector
; what: The two results of `frexp` on `<8 x half>` are split into halves of the wrong type
define { <8 x half>, <8 x i32> } @f(<8 x half> %x) {
  %frexp = call { <8 x half>, <8 x i32> } @llvm.frexp.v8f16.v8i32(<8 x half> %x)
  ret { <8 x half>, <8 x i32> } %frexp
}
