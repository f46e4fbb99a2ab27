; A stack slot is reloaded after calls that may have kept its address.
declare void @ext(ptr)

declare void @ext1(i32)

define i32 @f(ptr %p, i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %before = load i32, ptr %p
  call void @ext(ptr %slot)
  store i32 %before, ptr %slot
  call void @ext1(i32 %x)
  %kept = load i32, ptr %slot
  %after = load i32, ptr %p
  %r = add i32 %kept, %after
  ret i32 %r
}
