; initializes promises no write when the callee unwinds. Input: *%p = 0 and @fill throws at once; the caller should see 77.
declare void @fill(ptr captures(none) initializes((0, 4))) memory(argmem: write) willreturn
define void @src(ptr %p) {
  store i32 77, ptr %p, align 4
  call void @fill(ptr %p)
  ret void
}
define void @tgt(ptr %p) {
  call void @fill(ptr %p)
  ret void
}
