; codegen: -mtriple=aarch64-unknown-linux-gnu -O2
; options: -fast-isel
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: FastISel passes the arguments of a `preserve_nonecc` call in other registers than the callee reads
define i32 @f(i32 %x) {
  %call = call preserve_nonecc i32 @callee(i32 %x, i32 %x)
  ret i32 %call
}

declare preserve_nonecc i32 @callee(i32, i32)
