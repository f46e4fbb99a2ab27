; Two halves packed into a word and compared.
define i1 @f(i16 %x, i16 %y) {
  %wx = zext i16 %x to i32
  %wy = zext i16 %y to i32
  %high = shl nuw i32 %wx, 16
  %word = or disjoint i32 %high, %wy
  %r = icmp ugt i32 %word, 196607
  ret i1 %r
}
