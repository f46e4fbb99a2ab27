; Without `align`, the caller's copy and its original have the type's own alignment.
define i8 @src(ptr byval(i32) %p) {
  %r = load i8, ptr %p, align 4
  ret i8 %r
}

define i8 @tgt(ptr noundef byval(i32) align 4 %p) {
  %r = load i8, ptr %p, align 4
  ret i8 %r
}
