; codegen: -mtriple=aarch64-unknown-linux-gnu -O2
; options: -fast-isel
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: FastISel does not allow for a `tailcc` callee that pops its own stack arguments
; witness: %x = -1, %y = 0, %z = 2147483647, %p = m0 -> 1654717409 vs SIGSEGV
define i32 @f(i32 %x, i32 %y, i32 %z, ptr %p) {
  %call = call tailcc i32 @callee(i32 %x, ptr %p, i32 %x, i32 %y, i32 %y, i32 0, i32 %z, i32 %x, i32 %y, i32 0, i32 %y, i32 0)
  ret i32 %call
}

declare tailcc i32 @callee(i32, ptr, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32)
