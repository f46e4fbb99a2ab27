; Two products with a common factor.
define i16 @f(i16 %x, i16 %y, i16 %z) {
  %a = mul i16 %x, %z
  %b = mul i16 %y, %z
  %r = add i16 %a, %b
  ret i16 %r
}
