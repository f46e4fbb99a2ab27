; Poison may become any pointer, even one that is based on an argument that is not captured.
define ptr @src(i8 %x, ptr captures(none) %p, ptr %q) {
  %a = ashr exact i8 %x, 2
  %s = shl i8 %a, 2
  %g = getelementptr i8, ptr %p, i8 %s
  ret ptr %g
}

define ptr @tgt(i8 %x, ptr captures(none) %p, ptr %q) {
  %g = getelementptr i8, ptr %p, i8 %x
  ret ptr %g
}
