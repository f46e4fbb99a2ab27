; codegen: -mtriple=aarch64-unknown-linux-gnu -O2 -mattr=+sve2
; kind: crash
; severity: crash
; live: 22.1.8
; needs: assertions
; assertion: (LHS.getValueType() == RHS.getValueType()) && (LHS.getValueType() == MVT::i32 || LHS.getValueType() == MVT::i64)
; what: `frexp` on `bfloat` leaves a comparison of `i16` after types are legalised
define { bfloat, i32 } @f(bfloat %x) {
  %frexp = call { bfloat, i32 } @llvm.frexp.bf16.i32(bfloat %x)
  ret { bfloat, i32 } %frexp
}
