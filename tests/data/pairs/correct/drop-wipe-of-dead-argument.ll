; What is written through a dead_on_return pointer turns to poison on exit, so the closing memset is dead.
define i32 @src(ptr dead_on_return %key) {
  %v = load i32, ptr %key, align 4
  call void @llvm.memset.p0.i64(ptr %key, i8 0, i64 8, i1 false)
  ret i32 %v
}
define i32 @tgt(ptr dead_on_return %key) {
  %v = load i32, ptr %key, align 4
  ret i32 %v
}
