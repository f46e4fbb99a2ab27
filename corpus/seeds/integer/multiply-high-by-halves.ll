; The upper half of a product, from four products of halves.
define i32 @f(i32 %x, i32 %y) {
  %x.low = and i32 %x, 65535
  %x.high = lshr i32 %x, 16
  %y.low = and i32 %y, 65535
  %y.high = lshr i32 %y, 16
  %low = mul nuw i32 %x.low, %y.low
  %left = mul nuw i32 %x.high, %y.low
  %right = mul nuw i32 %x.low, %y.high
  %high = mul nuw i32 %x.high, %y.high
  %carry = lshr i32 %low, 16
  %first = add nuw i32 %left, %carry
  %first.low = and i32 %first, 65535
  %first.high = lshr i32 %first, 16
  %second = add nuw i32 %right, %first.low
  %second.high = lshr i32 %second, 16
  %most = add nuw i32 %high, %first.high
  %r = add nuw i32 %most, %second.high
  ret i32 %r
}
