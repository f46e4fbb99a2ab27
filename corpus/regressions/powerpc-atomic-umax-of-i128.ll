; codegen: -mtriple=powerpc64le-unknown-linux-gnu -O3 -mcpu=pwr10
; kind: crash
; severity: crash
; live: 22.1.8 23.1.3
; what: `atomicrmw umax` on `i128` crashes the back end
define void @f(ptr %p) {
  %atomicrmw = atomicrmw umax ptr %p, i128 0 seq_cst, align 16
  ret void
}
