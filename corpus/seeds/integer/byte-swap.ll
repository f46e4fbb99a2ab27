; A byte swap in a wider type.
define i16 @f(i16 %x) {
  %wide = zext i16 %x to i32
  %high = shl i32 %wide, 8
  %low = lshr i32 %wide, 8
  %both = or i32 %high, %low
  %r = trunc i32 %both to i16
  ret i16 %r
}
