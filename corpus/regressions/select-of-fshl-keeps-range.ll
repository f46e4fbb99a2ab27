; passes: instcombine
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: A `select` that guards a funnel shift goes, and the call keeps its `range`
; witness: %x = 0 -> 0 vs poison
define i64 @f(i64 %x) {
  %cmp = icmp eq i64 %x, 0
  %fshl = call range(i64 63, 9223372036854775807) i64 @llvm.fshl.i64(i64 %x, i64 %x, i64 %x)
  %sel = select i1 %cmp, i64 %x, i64 %fshl
  ret i64 %sel
}
