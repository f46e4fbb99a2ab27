; codegen: -mtriple=x86_64-pc-linux-gnu -O2 -mcpu=x86-64-v3
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: A call with an over-aligned `byval` argument in a frame of variable size dies of SIGSEGV
; witness: %p = m0+32, %x = 1, %y = 1, %z = 0, %w = 1, %x4 = 1e-45, %x5 = -1, %x6 = 1, %q = m1 -> 70 vs SIGSEGV
define i8 @f(ptr %p, i8 %x, i8 %y, i8 %z, i8 %w, float %x4, i8 %x5, i8 %x6, ptr %q) {
  %alloca = alloca i8, i8 %x6, align 8
  call void @llvm.memset.p0.i8(ptr %alloca, i8 %x5, i8 0, i1 false)
  %call = call signext i8 @callee(ptr %p, i8 zeroext %y, float %x4, ptr byval([64 x i8]) align 32 %q, i8 signext %y, i8 %z, i8 signext %z, i8 %w, i8 zeroext %z, i8 signext %x, i8 zeroext %z)
  ret i8 %call
}

declare signext i8 @callee(ptr, i8 zeroext, float, ptr byval([64 x i8]) align 32, i8 signext, i8, i8 signext, i8, i8 zeroext, i8 signext, i8 zeroext)
