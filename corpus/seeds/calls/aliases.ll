; A variable and a function that are used under other names.
@count = internal global i32 2
@tally = internal alias i32, ptr @count
@step = internal alias i32 (i32), ptr @advance

define internal i32 @advance(i32 %by) {
  %old = load i32, ptr @count
  %new = add i32 %old, %by
  store i32 %new, ptr @tally
  ret i32 %old
}

define i32 @f(i32 %x) {
  %before = call i32 @step(i32 %x)
  %after = load i32, ptr @tally
  %r = sub i32 %after, %before
  ret i32 %r
}
