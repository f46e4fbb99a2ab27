; The two objects are never alive together and the callee captures nothing, so one slot serves both.
declare i32 @inspect(ptr captures(none)) nofree
define i32 @src(i32 %x) {
  %a = alloca i32
  %b = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  store i32 %x, ptr %a
  %u = call i32 @inspect(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %b)
  store i32 %u, ptr %b
  %v = call i32 @inspect(ptr %b)
  call void @llvm.lifetime.end.p0(ptr %b)
  ret i32 %v
}
define i32 @tgt(i32 %x) {
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  store i32 %x, ptr %a
  %u = call i32 @inspect(ptr %a)
  store i32 %u, ptr %a
  %v = call i32 @inspect(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  ret i32 %v
}
