; The first load has !noundef, so a value outside its !range is already UB and the second load may reuse it.
define i8 @src(ptr %p, i1 %c) {
  %a = load i8, ptr %p, align 1, !range !0, !noundef !1
  %b = load i8, ptr %p, align 1
  %half = sdiv i8 %b, 2
  %r = select i1 %c, i8 %a, i8 %half
  ret i8 %r
}
define i8 @tgt(ptr %p, i1 %c) {
  %a = load i8, ptr %p, align 1, !range !0, !noundef !1
  %half = lshr i8 %a, 1
  %r = select i1 %c, i8 %a, i8 %half
  ret i8 %r
}
!0 = !{i8 0, i8 100}
!1 = !{}
