; The absolute value by shift, add and exclusive or.
define i32 @f(i32 %x) {
  %sign = ashr i32 %x, 31
  %sum = add i32 %x, %sign
  %r = xor i32 %sum, %sign
  ret i32 %r
}
