; passes: simplifycfg
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: `sdiv i1 x, true` is taken for a division by 1, and is speculated
; witness: %p = null, %x = true, %y = true, %z = false -> void vs undefined behaviour: signed division overflows
target triple = "x86_64-pc-linux-gnu"

define void @f(ptr %p, i1 %x, i1 %y, i1 %z) {
entry:
  br i1 %y, label %bb3, label %bb1

bb1:
  %sdiv = sdiv i1 %x, true
  br i1 %sdiv, label %bb2, label %bb3

bb2:
  store i1 %z, ptr %p, align 1
  ret void

bb3:
  ret void
}
