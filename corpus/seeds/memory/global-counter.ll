; A visible global, updated twice.
@counter = global i32 5

define i32 @f(i32 %x) {
  %old = load i32, ptr @counter
  %new = add i32 %old, %x
  store i32 %new, ptr @counter
  %again = load i32, ptr @counter
  %twice = shl i32 %again, 1
  store i32 %twice, ptr @counter
  ret i32 %old
}
