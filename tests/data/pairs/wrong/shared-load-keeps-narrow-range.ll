; The surviving load needs metadata valid for all its uses. With 50 in memory and %c false, 50 becomes poison.
define i8 @src(ptr %p, i1 %c) {
  %a = load i8, ptr %p, !range !0
  %b = load i8, ptr %p
  %s = shl i8 %a, 1
  %r = select i1 %c, i8 %s, i8 %b
  ret i8 %r
}
define i8 @tgt(ptr %p, i1 %c) {
  %a = load i8, ptr %p, !range !0
  %s = shl i8 %a, 1
  %r = select i1 %c, i8 %s, i8 %a
  ret i8 %r
}
!0 = !{i8 0, i8 16}
