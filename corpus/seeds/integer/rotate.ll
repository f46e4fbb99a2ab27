; A rotation spelled with two masked shifts.
define i32 @f(i32 %x, i32 %n) {
  %left = and i32 %n, 31
  %minus = sub i32 0, %n
  %right = and i32 %minus, 31
  %high = shl i32 %x, %left
  %low = lshr i32 %x, %right
  %r = or i32 %high, %low
  ret i32 %r
}
