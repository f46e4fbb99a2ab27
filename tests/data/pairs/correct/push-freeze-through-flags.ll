; Freeze moves to the operand once the flags are gone; wherever the source saw poison it could pick the target's value.
define i64 @src(i32 %x) {
  %m = mul nsw i32 %x, 40503
  %o = or disjoint i32 %m, 16
  %z = zext nneg i32 %o to i64
  %f = freeze i64 %z
  ret i64 %f
}
define noundef i64 @tgt(i32 %x) {
  %f = freeze i32 %x
  %m = mul i32 %f, 40503
  %o = or i32 %m, 16
  %z = zext i32 %o to i64
  ret i64 %z
}
