; codegen: -mtriple=aarch64_be-unknown-linux-gnu -O2
; kind: miscompile
; severity: wrong-value
; live: 23.1.3
; what: A masked store of the upper two lanes writes them in the wrong order
; witness: %p = m0, %x = <1, -1, -2147483646, -1> -> -128 vs -1
define void @f(ptr %p, <4 x i32> %x) {
  call void @llvm.masked.store.v4i32.p0(<4 x i32> %x, ptr %p, <4 x i1> <i1 false, i1 false, i1 true, i1 true>)
  ret void
}
