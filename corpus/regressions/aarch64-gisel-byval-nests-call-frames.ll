; codegen: -mtriple=aarch64-unknown-linux-gnu -O0
; kind: crash
; severity: crash
; live: 22.1.8 23.1.3
; what: The `memcpy` call for a `byval` argument is set up inside the frame of the call that needs it
define i8 @f(i8 %x, ptr %p, ptr %q) {
  %call = call i8 @callee(ptr byval([64 x i8]) %q, i8 0, i8 %x, ptr %p)
  ret i8 %call
}

declare i8 @callee(ptr, i8, i8, ptr)
