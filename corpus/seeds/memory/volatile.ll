; Volatile accesses among plain ones.
define i32 @f(ptr %p, i32 %x) {
  store i32 1, ptr %p
  store volatile i32 %x, ptr %p
  %a = load volatile i32, ptr %p
  %b = load i32, ptr %p
  %r = add i32 %a, %b
  ret i32 %r
}
