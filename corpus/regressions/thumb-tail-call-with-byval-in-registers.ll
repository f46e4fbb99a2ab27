; codegen: -mtriple=thumbv7m-unknown-none-eabi -O2
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: A tail call whose `byval` argument is split between registers and the stack passes a wrong value
; witness: %x = -0.0, %p = @irmut_calls, %q = m0, %y = -0.0, %r = @irmut_calls, %z = 0, %w = 1, %x4 = -1, %p3 = null, %p4 = m1 -> -61 vs 66
define i8 @f(float %x, ptr byval([64 x i8]) align 4 %p, ptr %q, float %y, ptr %r, i8 %z, i8 %w, i8 %x4, ptr %p3, ptr %p4) {
  %load = load i8, ptr %p, align 1
  call void @callee(ptr %r, ptr %p3, i8 %x4, i8 zeroext %z, i8 %z, i256 0, i8 %load, i8 %z, i8 %z)
  %cmp = fcmp ogt float %y, 0.000000e+00
  %sext = sext i1 %cmp to i8
  %call = tail call i8 @callee2(i8 %sext, ptr byval([64 x i8]) align 4 %p4, float %x, ptr %q, i8 %w, i8 signext 0, i8 %z, i8 0)
  ret i8 %call
}

declare void @callee(ptr, ptr, i8, i8 zeroext, i8, i256, i8, i8, i8)

declare i8 @callee2(i8, ptr byval([64 x i8]) align 4, float, ptr, i8, i8 signext, i8, i8)
