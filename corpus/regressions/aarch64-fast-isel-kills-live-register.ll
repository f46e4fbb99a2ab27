; codegen: -mtriple=aarch64-unknown-linux-gnu -O0
; options: -fast-isel
; kind: crash
; severity: crash
; live: 22.1.8 23.1.3
; what: FastISel marks the register of a stored `i1` as killed, and uses it again for the result
define <1 x i128> @f(ptr %p, <1 x i128> %x, i1 %y) {
  store i1 %y, ptr %p, align 1
  ret <1 x i128> %x
}
