; codegen: -mtriple=thumbv7m-unknown-none-eabi -O2 -mcpu=cortex-m33
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: `fneg` of `fma` becomes one instruction, whose zero has the other sign
define <8 x float> @f(<8 x float> %x, <8 x float> %y, <8 x float> %z) {
  %fma = call <8 x float> @llvm.fma.v8f32(<8 x float> %y, <8 x float> %z, <8 x float> %x)
  %fneg = fneg <8 x float> %fma
  ret <8 x float> %fneg
}
