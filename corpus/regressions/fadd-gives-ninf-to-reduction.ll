; passes: instcombine
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: An `fadd ninf` is merged into `vector.reduce.fadd`, whose lanes then must not be infinite
; witness: <-inf, inf>, m0+64 -> 0 vs poison
target triple = "x86_64-pc-linux-gnu"

define void @f(<2 x float> %x, ptr %p) {
  %fadd = call float @llvm.vector.reduce.fadd.v2f32(float 0xC7EFFFFFE0000000, <2 x float> %x)
  %fadd2 = fadd reassoc ninf nsz float %fadd, 1.000000e+00
  store float %fadd2, ptr %p, align 4
  ret void
}
