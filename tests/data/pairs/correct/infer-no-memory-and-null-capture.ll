; Own allocas and constant globals are allowed under memory(none); a null test captures only whether the address is null.
@table = private constant [2 x i16] [i16 17, i16 400], align 2
define i16 @src(ptr %p) {
  %copy = alloca [2 x i16], align 2
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr @table, i64 4, i1 false)
  %null = icmp eq ptr %p, null
  %i = zext i1 %null to i64
  %e = getelementptr inbounds i16, ptr %copy, i64 %i
  %r = load i16, ptr %e, align 2
  ret i16 %r
}
define range(i16 17, 401) i16 @tgt(ptr readnone captures(address_is_null) %p) memory(none) nounwind willreturn nosync nofree norecurse {
  %copy = alloca [2 x i16], align 2
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr @table, i64 4, i1 false)
  %null = icmp eq ptr %p, null
  %i = zext i1 %null to i64
  %e = getelementptr inbounds i16, ptr %copy, i64 %i
  %r = load i16, ptr %e, align 2
  ret i16 %r
}
