; Two byte loads that form one word.
define i16 @f(ptr %p) {
  %p1 = getelementptr inbounds i8, ptr %p, i64 1
  %a = load i8, ptr %p
  %b = load i8, ptr %p1
  %low = zext i8 %a to i16
  %wide = zext i8 %b to i16
  %high = shl i16 %wide, 8
  %r = or i16 %high, %low
  ret i16 %r
}
