; !invariant.load also forbids later changes. With %p = %q holding 0, the target has UB.
define i32 @src(ptr %p, ptr %q) {
  %v = load i32, ptr %p
  %n = add i32 %v, 1
  store i32 %n, ptr %q
  ret i32 %v
}
define i32 @tgt(ptr %p, ptr %q) {
  %v = load i32, ptr %p, !invariant.load !0
  %n = add i32 %v, 1
  store i32 %n, ptr %q
  ret i32 %v
}
!0 = !{}
