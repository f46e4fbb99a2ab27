; codegen: -mtriple=s390x-unknown-linux-gnu -O2
; kind: crash
; severity: crash
; live: 22.1.8 23.1.3
; what: `atomicrmw uinc_wrap` on a byte reaches the type legaliser, which cannot promote it
define i8 @f(ptr %p) {
  %atomicrmw = atomicrmw uinc_wrap ptr %p, i8 0 release, align 2
  ret i8 %atomicrmw
}
