; A whole structure loaded, changed and stored.
define void @f(ptr %p, i32 %x) {
  %s = load { i32, i32 }, ptr %p
  %first = extractvalue { i32, i32 } %s, 0
  %sum = add i32 %first, %x
  %changed = insertvalue { i32, i32 } %s, i32 %sum, 1
  store { i32, i32 } %changed, ptr %p
  ret void
}
