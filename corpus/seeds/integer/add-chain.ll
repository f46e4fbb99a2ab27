; Constants spread over a chain of additions.
define i32 @f(i32 %x, i32 %y) {
  %a = add i32 %x, 7
  %b = sub i32 %y, 3
  %c = add i32 %a, %b
  %r = sub i32 %c, %x
  ret i32 %r
}
