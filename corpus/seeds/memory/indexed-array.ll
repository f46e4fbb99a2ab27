; A cleared local array with variable indices.
define i16 @f(i64 %i, i64 %j, i16 %x) {
  %array = alloca [4 x i16]
  call void @llvm.memset.p0.i64(ptr %array, i8 0, i64 8, i1 false)
  %a = and i64 %i, 3
  %b = and i64 %j, 3
  %to = getelementptr inbounds [4 x i16], ptr %array, i64 0, i64 %a
  %from = getelementptr inbounds [4 x i16], ptr %array, i64 0, i64 %b
  store i16 %x, ptr %to
  %r = load i16, ptr %from
  ret i16 %r
}
