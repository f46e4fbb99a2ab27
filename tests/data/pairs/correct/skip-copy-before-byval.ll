; byval already makes a private copy for the callee, so the temporary is needless although the callee writes its parameter.
define internal i32 @bump(ptr byval([2 x i32]) align 4 %s) {
  %hi = getelementptr inbounds i8, ptr %s, i64 4
  %a = load i32, ptr %s, align 4
  %b = load i32, ptr %hi, align 4
  %sum = add i32 %a, %b
  store i32 %sum, ptr %s, align 4
  ret i32 %sum
}
define i32 @src(ptr %p) {
  %t = alloca [2 x i32], align 4
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %t, ptr align 4 %p, i64 8, i1 false)
  %r = call i32 @bump(ptr byval([2 x i32]) align 4 %t)
  ret i32 %r
}
define i32 @tgt(ptr %p) {
  %r = call i32 @bump(ptr byval([2 x i32]) align 4 %p)
  ret i32 %r
}
