; codegen: -mtriple=riscv64-unknown-linux-gnu -O2 -mattr=+m,+a,+f,+d
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: A masked store puts lanes of `i96` 16 bytes apart, where a vector has them 12 apart
; witness: (<true, true>, <0, 8>, m0) -> 8 vs 0 in byte 12 of m0
define void @f(<2 x i1> %x, <2 x i96> %y, ptr %p) {
  call void @llvm.masked.store.v2i96.p0(<2 x i96> %y, ptr %p, <2 x i1> %x)
  ret void
}
