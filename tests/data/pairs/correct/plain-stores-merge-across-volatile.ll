; A volatile load of @port neither touches @count nor stops execution, so the first plain store is dead.
@port = external global i32
@count = global i32 0
define i32 @src(i32 %x) {
  store i32 %x, ptr @count
  %v = load volatile i32, ptr @port
  %c = load i32, ptr @count
  %n = add i32 %c, 1
  store i32 %n, ptr @count
  ret i32 %v
}
define i32 @tgt(i32 %x) {
  %v = load volatile i32, ptr @port
  %n = add i32 %x, 1
  store i32 %n, ptr @count
  ret i32 %v
}
