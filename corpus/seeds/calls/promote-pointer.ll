; A pointer argument that can be passed by value.
define internal i32 @read(ptr %p) noinline {
  %value = load i32, ptr %p
  %r = xor i32 %value, 85
  ret i32 %r
}

define i32 @f(i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %r = call i32 @read(ptr %slot)
  ret i32 %r
}
