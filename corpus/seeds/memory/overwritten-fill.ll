; A fill that later stores partly overwrite.
define void @f(ptr %p, i32 %x) {
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 16, i1 false)
  %last = getelementptr inbounds i8, ptr %p, i64 12
  store i32 %x, ptr %last
  store i32 0, ptr %p
  %second = getelementptr inbounds i8, ptr %p, i64 1
  store i8 7, ptr %second
  ret void
}
