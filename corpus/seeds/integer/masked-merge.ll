; Bits of one value or the other, chosen by a mask.
define i32 @f(i32 %x, i32 %y, i32 noundef %mask) {
  %differ = xor i32 %x, %y
  %chosen = and i32 %differ, %mask
  %r = xor i32 %chosen, %y
  ret i32 %r
}
