; A broken !range gives only poison, which the select discards; the hoisted load drops just !noundef.
define i16 @src(ptr align 2 dereferenceable(2) %p, i1 %c) {
entry:
  br i1 %c, label %read, label %skip
read:
  %v = load i16, ptr %p, align 2, !range !0, !noundef !1
  ret i16 %v
skip:
  ret i16 900
}
define i16 @tgt(ptr align 2 dereferenceable(2) %p, i1 %c) {
  %v = load i16, ptr %p, align 2, !range !0
  %r = select i1 %c, i16 %v, i16 900
  ret i16 %r
}
!0 = !{i16 0, i16 300}
!1 = !{}
