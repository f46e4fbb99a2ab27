; A signed remainder moved into the positive range.
define i32 @f(i32 %x) {
  %remainder = srem i32 %x, 8
  %negative = icmp slt i32 %remainder, 0
  %lifted = add i32 %remainder, 8
  %r = select i1 %negative, i32 %lifted, i32 %remainder
  ret i32 %r
}
