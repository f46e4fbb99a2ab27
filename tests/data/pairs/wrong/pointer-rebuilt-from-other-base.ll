; %p + (%q - %p) has the address of %q but the provenance of %p. With two separate objects the target has UB.
define i8 @src(ptr noundef %p, ptr noundef %q) {
  %v = load i8, ptr %q
  ret i8 %v
}
define i8 @tgt(ptr noundef %p, ptr noundef %q) {
  %pi = ptrtoint ptr %p to i64
  %qi = ptrtoint ptr %q to i64
  %d = sub i64 %qi, %pi
  %r = getelementptr i8, ptr %p, i64 %d
  %v = load i8, ptr %r
  ret i8 %v
}
