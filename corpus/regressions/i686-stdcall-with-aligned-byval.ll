; codegen: -mtriple=i686-unknown-linux-gnu -O2
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: A `stdcall` call with an aligned `byval` argument leaves the stack pointer wrong
; witness: %p = m0, %x = 0, %y = 0, %z = -128, %q = m0+4, %r = m1+4, %p3 = m2, %p4 = m3 -> void vs SIGSEGV
define void @f(ptr %p, i8 %x, i8 %y, i8 %z, ptr %q, ptr %r, ptr %p3, ptr %p4) {
  call x86_stdcallcc void @callee(ptr sret(i64) %p4, i8 %z, ptr byval([64 x i8]) %p3, i8 %y, ptr %p, ptr byval([64 x i8]) align 16 %r, i8 %x, ptr %q)
  ret void
}

declare x86_stdcallcc void @callee(ptr sret(i64), i8, ptr byval([64 x i8]), i8, ptr, ptr byval([64 x i8]) align 16, i8, ptr)
