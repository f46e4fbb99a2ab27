; passes: instcombine
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: A constant of a `phi` that only decides an `icmp eq` is replaced, and the comparison keeps `samesign`
; witness: 17 -> false vs poison
target triple = "x86_64-pc-linux-gnu"

define i1 @f(i128 %x) {
entry:
  %and = and i128 %x, 1
  switch i128 %x, label %bb1 [
    i128 33, label %bb3
    i128 17, label %bb2
  ]

bb1:
  br label %bb3

bb2:
  br label %bb3

bb3:
  %phi = phi i128 [ -83076749736557242056487941267521536, %bb1 ], [ 2, %bb2 ], [ 0, %entry ]
  %add = add i128 %and, %phi
  %cmp = icmp samesign eq i128 %add, 0
  ret i1 %cmp
}
