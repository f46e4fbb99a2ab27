; The scopes make any overlap of %p and %q undefined behavior, so the stored value reaches the load.
define i32 @src(ptr %p, ptr %q, i32 %x) {
  store i32 %x, ptr %p, !alias.scope !3
  store i8 9, ptr %q, !noalias !4
  %r = load i32, ptr %p, !alias.scope !3
  ret i32 %r
}
define i32 @tgt(ptr %p, ptr %q, i32 %x) {
  store i32 %x, ptr %p, !alias.scope !3
  store i8 9, ptr %q, !noalias !4
  ret i32 %x
}
!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = distinct !{!2, !0}
!3 = !{!1}
!4 = !{!1, !2}
