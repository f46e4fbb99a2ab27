; codegen: -mtriple=armv7-unknown-linux-gnueabihf -O2 -mcpu=cortex-a55
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: A value that is live across a `tailcc` call with stack arguments comes back changed
; witness: %x = -562949953421312, %y = -562949953421312, %z = 1025806, %w = -65, %p = m0+16, %q = m1, %r = m0+18, %p3 = @irmut_calls -> -562949953421312 vs 0
define i64 @f2(i64 %x, i64 %y, i64 %z, i8 %w, ptr %p, ptr %q, ptr %r, ptr %p3) {
  %alloca = alloca [80 x i8], align 16
  call void @llvm.memset.p0.i32(ptr %alloca, i8 0, i32 0, i1 false)
  %call = call tailcc { i64, i64 } @callee(ptr %r, i64 0, ptr %q, i64 0, i64 0, i64 0, i64 0)
  call void @llvm.memset.p0.i32(ptr %p, i8 %w, i32 64, i1 false)
  %cmpxchg = cmpxchg ptr %p, i64 %y, i64 %z seq_cst monotonic, align 16
  %atomicrmw = atomicrmw nand ptr %p3, i8 0 seq_cst, align 16
  ret i64 %x
}

declare tailcc { i64, i64 } @callee(ptr, i64, ptr, i64, i64, i64, i64)
