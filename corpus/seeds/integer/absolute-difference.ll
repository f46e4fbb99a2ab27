; The distance between two values, by select.
define i8 @f(i8 %x, i8 %y) {
  %above = icmp sgt i8 %x, %y
  %down = sub nsw i8 %x, %y
  %up = sub nsw i8 %y, %x
  %r = select i1 %above, i8 %down, i8 %up
  ret i8 %r
}
