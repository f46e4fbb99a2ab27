; Execution goes on after a volatile load, and this one is of another global, so the first plain store is dead.
@port = global i32 0, align 4
@state = global i32 0, align 4
define void @src(i32 %x) {
  store i32 %x, ptr @state, align 4
  %v = load volatile i32, ptr @port, align 4
  %old = load i32, ptr @state, align 4
  %s = xor i32 %old, %v
  store i32 %s, ptr @state, align 4
  ret void
}
define void @tgt(i32 %x) {
  %v = load volatile i32, ptr @port, align 4
  %s = xor i32 %x, %v
  store i32 %s, ptr @state, align 4
  ret void
}
