; An average in types that no machine has.
define i5 @f(i5 %x, i5 %y) {
  %wx = zext i5 %x to i11
  %wy = zext i5 %y to i11
  %sum = add nuw nsw i11 %wx, %wy
  %half = lshr i11 %sum, 1
  %r = trunc i11 %half to i5
  ret i5 %r
}
