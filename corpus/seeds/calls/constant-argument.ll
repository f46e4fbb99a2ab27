; A function kept out of line, with a constant and a dead argument.
define internal i32 @pick(i32 %x, i1 %negate, i32 %unused) noinline {
  %minus = sub i32 0, %x
  %r = select i1 %negate, i32 %minus, i32 %x
  ret i32 %r
}

define i32 @f(i32 %x, i32 %y) {
  %small = and i32 %x, 255
  %r = call i32 @pick(i32 %small, i1 true, i32 %y)
  ret i32 %r
}
