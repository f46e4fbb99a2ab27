; codegen: -mtriple=armv7-unknown-linux-gnueabihf -O0 -mcpu=cortex-a15
; kind: crash
; severity: crash
; live: 22.1.8
; needs: assertions
; assertion: POWI exponent should match with sizeof(int) when doing the libcall.
; what: An `i8` exponent is passed to the library call without being widened to `int`
define float @f(i8 %x, float %y) {
  %ldexp = call float @llvm.ldexp.f32.i8(float %y, i8 %x)
  ret float %ldexp
}
