; codegen: -mtriple=aarch64-unknown-linux-gnu -O2 -mattr=+sve2
; kind: crash
; severity: crash
; live: 22.1.8 23.1.3
; what: A `byval` argument of a `preserve_nonecc` function aborts the back end
define preserve_nonecc i8 @f(ptr byval([64 x i8]) %p) {
  %load = load i8, ptr %p, align 1
  ret i8 %load
}
