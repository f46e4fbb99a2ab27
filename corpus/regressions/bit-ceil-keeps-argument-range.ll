; passes: instcombine
; kind: miscompile
; severity: poison
; live: 22.1.8
; what: The `select` around a `bit_ceil` is dropped, and the argument of `ctlz` keeps its `range`
; witness: 0 -> 1 vs poison

define i64 @f(i64 %x) {
  %add = add i64 %x, -1
  %ctlz = call i64 @llvm.ctlz.i64(i64 range(i64 0, 64) %add, i1 false)
  %sub = sub i64 64, %ctlz
  %shl = shl i64 1, %sub
  %cmp = icmp uge i64 %x, 1
  %sel = select i1 %cmp, i64 %shl, i64 1
  ret i64 %sel
}
