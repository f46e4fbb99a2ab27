; passes: reassociate
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: `shl nuw nsw i1` by 0 becomes a product with `true`, which is -1, and keeps `nsw`
; witness: true, false -> true vs poison
target triple = "x86_64-pc-linux-gnu"

define i1 @f(i1 %x, i1 %y) {
  %shl = shl nuw nsw i1 %x, false
  %add = add i1 %shl, %y
  ret i1 %add
}
