; passes: slsr
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: A sum is rewritten from an earlier one, whose other operand may be poison
; witness: %x = false, %y = poison -> false vs poison
target triple = "x86_64-pc-linux-gnu"

define i1 @f(i1 %x, i1 %y) {
  %add = add i1 %y, %x
  %sel = select i1 false, i1 %add, i1 false
  %add2 = add i1 %x, %sel
  ret i1 %add2
}
