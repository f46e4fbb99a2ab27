; codegen: -mtriple=aarch64-unknown-linux-gnu -O2
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: A `preserve_allcc` function with a large frame changes a register that it must keep
; witness: %p = m0 -> m0 vs 0x5500800850
define ptr @f(ptr %p) {
  call preserve_allcc void @f2(i64 0)
  ret ptr %p
}

define preserve_allcc void @f2(i64 %x) {
  %alloca = alloca [1040 x i8], align 64
  call void @llvm.lifetime.start.p0(ptr %alloca)
  ret void
}
