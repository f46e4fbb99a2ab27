; codegen: -mtriple=s390x-unknown-linux-gnu -O2 -mcpu=z13
; kind: crash
; severity: crash
; live: 23.1.3
; what: A global vector of null pointers dies of SIGSEGV when it is written to a big-endian object file
@g = global <2 x ptr> splat (ptr null)

define void @f(ptr %p) {
  store ptr %p, ptr @g, align 8
  ret void
}
