; An internal global that only ever holds two values.
@state = internal global i32 0

define i32 @f(i32 %x) {
  %old = load i32, ptr @state
  store i32 42, ptr @state
  %r = add i32 %old, %x
  ret i32 %r
}
