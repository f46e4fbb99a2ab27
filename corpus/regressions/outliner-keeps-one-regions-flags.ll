; passes: iroutliner
; options: -ir-outlining-no-cost
; kind: miscompile
; severity: poison
; live: 22.1.8
; what: Two regions share one function, which has the `nuw` of only one
; witness: %x = 0, %y = 126, %z = -1, %w = -127 -> -1 vs poison
define i8 @f(i8 %x, i8 %y, i8 %z, i8 %w) {
  %xor = xor i8 %w, %y
  %sub = sub nuw i8 %xor, %z
  %xor2 = xor i8 %sub, %x
  %sub2 = sub i8 %xor2, 1
  ret i8 %sub2
}
