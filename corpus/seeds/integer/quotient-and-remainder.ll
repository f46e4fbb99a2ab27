; A remainder recomputed from its quotient.
define i32 @f(i32 %x, i32 noundef %y) {
  %divisor = or i32 %y, 1
  %quotient = udiv i32 %x, %divisor
  %product = mul i32 %quotient, %divisor
  %remainder = sub i32 %x, %product
  %r = xor i32 %remainder, %quotient
  ret i32 %r
}
