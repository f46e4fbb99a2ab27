; codegen: -mtriple=aarch64_be-unknown-linux-gnu -O2
; options: -fast-isel
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: FastISel takes a `signext` argument to be extended to 64 bits, where it only is to 32
; witness: %x = -128 -> -128 vs 4294967168
define i64 @f(i8 signext %x) {
  %sext = sext i8 %x to i64
  ret i64 %sext
}
