; A wide sum clamped to the narrow type.
define i8 @f(i8 %x, i8 %y) {
  %wx = sext i8 %x to i32
  %wy = sext i8 %y to i32
  %sum = add nsw i32 %wx, %wy
  %below = call i32 @llvm.smin.i32(i32 %sum, i32 127)
  %within = call i32 @llvm.smax.i32(i32 %below, i32 -128)
  %r = trunc i32 %within to i8
  ret i8 %r
}
