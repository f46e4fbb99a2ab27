; Without !noundef, !nonnull must go when the load gains new users. Input: *%p = null, %c = false gives poison instead of null.
define ptr @src(ptr %p, i1 %c) {
  %a = load ptr, ptr %p, align 8, !nonnull !0
  %b = load ptr, ptr %p, align 8
  %step = getelementptr i8, ptr %a, i64 2
  %r = select i1 %c, ptr %step, ptr %b
  ret ptr %r
}
define ptr @tgt(ptr %p, i1 %c) {
  %a = load ptr, ptr %p, align 8, !nonnull !0
  %step = getelementptr i8, ptr %a, i64 2
  %r = select i1 %c, ptr %step, ptr %a
  ret ptr %r
}
!0 = !{}
