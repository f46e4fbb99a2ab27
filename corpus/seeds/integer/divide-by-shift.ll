; Division and remainder by variable powers of two.
define i16 @f(i16 %x, i16 noundef %n) {
  %amount = and i16 %n, 7
  %power = shl nuw i16 2, %amount
  %quotient = udiv i16 %x, %power
  %remainder = urem i16 %x, %power
  %r = add i16 %quotient, %remainder
  ret i16 %r
}
