; codegen: -mtriple=thumbv7em-unknown-none-eabihf -O2 -mcpu=cortex-m33
; kind: miscompile
; severity: fine-print
; live: 22.1.8
; what: `fptoui.sat` of a signalling NaN gives the greatest value, not 0
; witness: %x = nan(0xffb074e9) -> 0 vs -1
define i8 @f(float %x) {
  %sat = call i8 @llvm.fptoui.sat.i8.f32(float %x)
  ret i8 %sat
}
