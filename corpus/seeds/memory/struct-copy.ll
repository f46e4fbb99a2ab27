; A structure copied through a temporary.
define i16 @f(ptr %to, ptr %from) {
  %copy = alloca { i32, i16, i16 }
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %from, i64 8, i1 false)
  %field = getelementptr inbounds { i32, i16, i16 }, ptr %copy, i64 0, i32 1
  %r = load i16, ptr %field
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %copy, i64 8, i1 false)
  ret i16 %r
}
