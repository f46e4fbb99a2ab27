; A fill, then a move of variable length.
define void @f(ptr noalias %to, ptr noalias %from, i8 %x, i64 noundef %n) {
  %length = and i64 %n, 15
  call void @llvm.memset.p0.i64(ptr %from, i8 %x, i64 16, i1 false)
  call void @llvm.memmove.p0.p0.i64(ptr %to, ptr %from, i64 %length, i1 false)
  ret void
}
