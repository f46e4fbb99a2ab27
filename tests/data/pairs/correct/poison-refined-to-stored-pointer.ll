; Poison may become any pointer, even one that is based on an argument that is not captured.
define void @src(i8 %x, ptr captures(none) %p, ptr %q) {
  %a = ashr exact i8 %x, 2
  %s = shl i8 %a, 2
  %g = getelementptr i8, ptr %p, i8 %s
  store ptr %g, ptr %q
  ret void
}

define void @tgt(i8 %x, ptr captures(none) %p, ptr %q) {
  %g = getelementptr i8, ptr %p, i8 %x
  store ptr %g, ptr %q
  ret void
}
