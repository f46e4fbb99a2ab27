; A variable kept on the stack, with lifetime markers.
define i32 @f(i32 %x) {
  %slot = alloca i32
  call void @llvm.lifetime.start.p0(ptr %slot)
  store i32 %x, ptr %slot
  %old = load i32, ptr %slot
  %new = mul i32 %old, 3
  store i32 %new, ptr %slot
  %r = load i32, ptr %slot
  call void @llvm.lifetime.end.p0(ptr %slot)
  ret i32 %r
}
