; codegen: -mtriple=thumbv7em-unknown-none-eabihf -O2
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: `umul.fix.sat` on `i64` saturates a product that fits
; witness: %x = 119695219506544639, %y = -57 -> -3125755976871837872 vs -1
define i64 @f(i64 %x, i64 %y) {
  %sat = call i64 @llvm.umul.fix.sat.i64(i64 %y, i64 %x, i32 57)
  ret i64 %sat
}
