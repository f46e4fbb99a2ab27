; Bypassing the temporary needs memmove, as the ends may partly overlap. Input: %d = %s + 1 makes the target UB.
define void @src(ptr %d, ptr %s) {
  %t = alloca [6 x i8], align 1
  call void @llvm.memcpy.p0.p0.i64(ptr %t, ptr %s, i64 6, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %d, ptr %t, i64 6, i1 false)
  ret void
}
define void @tgt(ptr %d, ptr %s) {
  call void @llvm.memcpy.p0.p0.i64(ptr %d, ptr %s, i64 6, i1 false)
  ret void
}
