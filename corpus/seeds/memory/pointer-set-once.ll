; An internal pointer that is only ever given one address.
@cell = global i32 7
@pointer = internal global ptr null

define i32 @f(i32 %x) {
  store ptr @cell, ptr @pointer
  %r = call i32 @exchange(i32 %x)
  ret i32 %r
}

define internal i32 @exchange(i32 %x) noinline {
  %p = load ptr, ptr @pointer
  %old = load i32, ptr %p
  store i32 %x, ptr %p
  ret i32 %old
}
