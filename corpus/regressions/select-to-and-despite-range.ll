; passes: instcombine
; kind: miscompile
; severity: poison
; live: 22.1.8
; what: A `select` becomes `and`, though a `range` on an argument makes its operand poison
; witness: %x = 1, %y = false -> false vs poison
define i1 @f(i8 %x, i1 %y) {
  %freeze = freeze i8 %x
  %trunc = trunc i8 %freeze to i5
  %overflow = call { i5, i1 } @llvm.sadd.with.overflow.i5(i5 %trunc, i5 range(i5 0, 1) %trunc)
  %extract = extractvalue { i5, i1 } %overflow, 1
  %sel = select i1 %y, i1 %extract, i1 false
  ret i1 %sel
}
