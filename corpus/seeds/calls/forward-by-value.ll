; A copy that is made only to be passed by value.
declare void @take(ptr byval([4 x i32]) align 4)

define void @f(ptr align 4 %p) {
  %copy = alloca [4 x i32], align 4
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %copy, ptr align 4 %p, i64 16, i1 false)
  call void @take(ptr byval([4 x i32]) align 4 %copy)
  ret void
}
