; codegen: -mtriple=thumbv7m-unknown-none-eabi -O0
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: A narrow `cmpxchg` truncates the expected value in a register that is still live
define i16 @f(ptr %p, i16 %x, i8 %y) {
  %trunc = trunc i16 %x to i8
  %cmpxchg = cmpxchg ptr %p, i8 %trunc, i8 %y seq_cst monotonic, align 2
  ret i16 %x
}
