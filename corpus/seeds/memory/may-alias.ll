; A reload after a store that may alias it.
define i32 @f(ptr %p, ptr %q, i32 %x) {
  %before = load i32, ptr %p
  store i32 %x, ptr %q
  %after = load i32, ptr %p
  store i32 %before, ptr %q
  %r = sub i32 %after, %before
  ret i32 %r
}
