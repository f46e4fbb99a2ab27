; passes: attributor-light
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: The pointers of a volatile `memcpy` are marked as not captured
; witness: %p = m0, %q = m1+64 -> void vs undefined behaviour: it looks at an address that must not be captured
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define void @f(ptr %p, ptr %q) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 1, i1 true)
  ret void
}
