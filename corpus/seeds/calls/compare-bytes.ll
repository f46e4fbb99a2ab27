; A short memcmp that is only tested for equality.
declare i32 @memcmp(ptr, ptr, i64)

define i1 @f(ptr %p, ptr %q) {
  %order = call i32 @memcmp(ptr %p, ptr %q, i64 4)
  %r = icmp eq i32 %order, 0
  ret i1 %r
}
