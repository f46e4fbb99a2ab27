; codegen: -mtriple=powerpc64le-unknown-linux-gnu -O2
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: `atomicrmw umax` on `i8` compares a value whose upper bits were not cleared
define void @f(ptr %p) {
  %call = call i8 @callee()
  %atomicrmw = atomicrmw umax ptr %p, i8 %call seq_cst, align 16
  ret void
}

declare i8 @callee()
