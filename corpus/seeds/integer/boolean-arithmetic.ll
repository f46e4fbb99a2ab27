; Arithmetic on extended conditions.
define i32 @f(i1 %a, i1 %b, i32 %x) {
  %one = zext i1 %a to i32
  %ones = sext i1 %b to i32
  %product = mul i32 %x, %one
  %masked = and i32 %x, %ones
  %r = sub i32 %product, %masked
  ret i32 %r
}
