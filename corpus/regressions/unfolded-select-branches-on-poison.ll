; passes: jump-threading
; options: -mcpu=x86-64-v3
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: A `select` that feeds a `phi` becomes a branch, and its condition is not frozen
; witness: 1, poison, 0, 0 -> poison vs undefined behaviour: branch on poison or undef
target triple = "x86_64-pc-linux-gnu"

define i8 @f(i8 %x, i1 %y, i8 %z, i8 %w) {
entry:
  switch i8 %x, label %bb1 [
    i8 0, label %bb2
  ]

bb1:
  %sel = select i1 %y, i8 %z, i8 0
  br label %bb2

bb2:
  %phi = phi i8 [ %sel, %bb1 ], [ 0, %entry ]
  %cmp = icmp eq i8 %phi, 0
  %sel2 = select i1 %cmp, i8 %w, i8 0
  ret i8 %sel2
}
