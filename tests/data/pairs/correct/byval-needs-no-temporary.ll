; A byval call makes its own copy, so the temporary can go and @state still keeps its value.
@state = global [2 x i32] [i32 11, i32 22], align 4
define internal i32 @consume(ptr byval([2 x i32]) align 4 %s, i32 %k) {
  %v = load i32, ptr %s
  %w = xor i32 %v, %k
  store i32 %w, ptr %s
  %g = load i32, ptr @state
  %r = add i32 %w, %g
  ret i32 %r
}
define i32 @src(i32 %k) {
  %t = alloca [2 x i32], align 4
  call void @llvm.memcpy.p0.p0.i64(ptr %t, ptr @state, i64 8, i1 false)
  %r = call i32 @consume(ptr byval([2 x i32]) align 4 %t, i32 %k)
  ret i32 %r
}
define i32 @tgt(i32 %k) {
  %r = call i32 @consume(ptr byval([2 x i32]) align 4 @state, i32 %k)
  ret i32 %r
}
