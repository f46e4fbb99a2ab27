; The callee cannot see a noalias slot, and dead_on_unwind hides the slot when it throws, so the store may sink.
declare void @work()
define void @src(ptr noalias dead_on_unwind %out, i32 %v) {
  store i32 %v, ptr %out, align 4
  call void @work() willreturn nofree nosync
  ret void
}
define void @tgt(ptr noalias dead_on_unwind %out, i32 %v) {
  call void @work() willreturn nofree nosync
  store i32 %v, ptr %out, align 4
  ret void
}
