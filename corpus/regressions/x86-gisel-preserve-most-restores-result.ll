; codegen: -mtriple=x86_64-pc-linux-gnu -O2 -global-isel -global-isel-abort=0
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: A `preserve_mostcc` function restores the register in which it returns its result
; witness: %x = 0 -> 0 vs -128
define preserve_mostcc i8 @f(i8 %x) {
  ret i8 %x
}
