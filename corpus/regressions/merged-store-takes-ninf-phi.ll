; passes: instcombine
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: Two stores are merged into one of a `phi` that has `ninf`
; witness: inf, p, true -> stores inf vs poison
target triple = "x86_64-pc-linux-gnu"

define float @f(float %x, ptr %p, i1 %y) {
entry:
  store float 0x379EC16000000000, ptr %p, align 8
  br i1 %y, label %bb1, label %bb2

bb1:
  store float %x, ptr %p, align 8
  br label %bb2

bb2:
  %phi = phi ninf float [ %x, %bb1 ], [ 0x379EC16000000000, %entry ]
  ret float %phi
}
