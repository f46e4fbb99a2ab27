; An internal function with two callers, one passing a constant.
define internal i32 @scale(i32 %x, i32 %k) {
  %product = mul i32 %x, %k
  %r = add i32 %product, 1
  ret i32 %r
}

define i32 @f(i32 %x, i32 %y) {
  %a = call i32 @scale(i32 %x, i32 4)
  %r = call i32 @scale(i32 %a, i32 %y)
  ret i32 %r
}
