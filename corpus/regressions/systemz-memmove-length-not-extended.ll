; codegen: -mtriple=s390x-unknown-linux-gnu -O2
; kind: miscompile
; severity: wrong-value
; live: 22.1.8
; what: An `i32` length is passed to `memmove` with the upper half of its register left as it was
define void @f(ptr %p, ptr %q, i64 %n) {
  %count = trunc i64 %n to i32
  %few = and i32 %count, 31
  call void @llvm.memmove.p0.p0.i32(ptr %p, ptr %q, i32 %few, i1 false)
  ret void
}
