; codegen: -mtriple=i686-unknown-linux-gnu -O2
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: Caller and callee disagree on where the arguments after a `byval` one with an alignment of 32 lie
; witness: %p = m0+64, %x = -128, %y = -128, %z = -126, %w = -128, %x4 = -128, %q = @irmut_calls -> -125 vs -49
define i8 @f(ptr %p, i8 %x, i8 %y, i8 %z, i8 %w, i8 %x4, ptr %q) {
  %call = call i8 @callee(i8 %x4, i8 %x, i8 %y, i8 signext %z, ptr %p, i8 %w, i8 %x4, ptr byval([64 x i8]) align 32 %q, i8 0, i8 %y)
  ret i8 %call
}

declare i8 @callee(i8, i8, i8, i8 signext, ptr, i8, i8, ptr byval([64 x i8]), i8, i8)
