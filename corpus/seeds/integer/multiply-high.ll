; The upper half of a 128-bit product.
define i64 @f(i64 %x, i64 %y) {
  %wx = zext i64 %x to i128
  %wy = zext i64 %y to i128
  %product = mul nuw i128 %wx, %wy
  %high = lshr i128 %product, 64
  %r = trunc nuw i128 %high to i64
  ret i64 %r
}
