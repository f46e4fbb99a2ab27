; The two ranges either coincide or are adjacent; llvm.memcpy permits both.
define void @src(ptr noundef %p, i1 noundef %next) {
  %off = select i1 %next, i64 4, i64 0
  %d = getelementptr inbounds i8, ptr %p, i64 %off
  call void @llvm.memmove.p0.p0.i64(ptr %d, ptr %p, i64 4, i1 false)
  ret void
}
define void @tgt(ptr noundef %p, i1 noundef %next) {
  %off = select i1 %next, i64 4, i64 0
  %d = getelementptr inbounds i8, ptr %p, i64 %off
  call void @llvm.memcpy.p0.p0.i64(ptr %d, ptr %p, i64 4, i1 false)
  ret void
}
