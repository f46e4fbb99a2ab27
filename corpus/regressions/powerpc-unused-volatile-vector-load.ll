; codegen: -mtriple=powerpc64le-unknown-linux-gnu -O0
; kind: crash
; severity: crash
; live: 22.1.8 23.1.3
; what: The copy after an unused volatile load of a vector is expanded into a move to no register
define void @f(ptr %p) {
  %load = load volatile <4 x i32>, ptr %p, align 1
  ret void
}
