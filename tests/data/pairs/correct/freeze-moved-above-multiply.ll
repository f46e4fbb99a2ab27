; Where the flagged product is poison the source may return any i32, which covers the plain product.
define noundef i32 @src(i32 %x) {
  %m = mul nuw nsw i32 %x, 1000003
  %a = or disjoint i32 %m, 64
  %f = freeze i32 %a
  ret i32 %f
}
define noundef i32 @tgt(i32 %x) {
  %f = freeze i32 %x
  %m = mul i32 %f, 1000003
  %a = or i32 %m, 64
  ret i32 %a
}
