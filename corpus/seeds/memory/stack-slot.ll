; A variable kept on the stack, with lifetime markers. They are in LLVM 19's form, which a newer LLVM upgrades.
define i32 @f(i32 %x) {
  %slot = alloca i32
  call void @llvm.lifetime.start.p0(i64 4, ptr %slot)
  store i32 %x, ptr %slot
  %old = load i32, ptr %slot
  %new = mul i32 %old, 3
  store i32 %new, ptr %slot
  %r = load i32, ptr %slot
  call void @llvm.lifetime.end.p0(i64 4, ptr %slot)
  ret i32 %r
}

declare void @llvm.lifetime.start.p0(i64, ptr)
declare void @llvm.lifetime.end.p0(i64, ptr)
