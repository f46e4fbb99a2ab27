; Division of a product that cannot wrap.
define i1 @f(i8 %x) {
  %wide = sext i8 %x to i16
  %product = mul nsw i16 %wide, 12
  %quotient = sdiv exact i16 %product, 4
  %r = icmp slt i16 %quotient, 100
  ret i1 %r
}
