; A stack slot that is copied whole and never used again.
declare void @touch(ptr nocapture) nounwind

define i32 @f(i32 %x) {
  %first = alloca [6 x i32], align 4
  %second = alloca [6 x i32], align 4
  call void @llvm.memset.p0.i64(ptr align 4 %first, i8 0, i64 24, i1 false)
  store i32 %x, ptr %first
  call void @touch(ptr %first)
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %second, ptr align 4 %first, i64 24, i1 false)
  call void @touch(ptr %second)
  %r = load i32, ptr %second
  ret i32 %r
}
