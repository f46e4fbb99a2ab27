; Only the first call must return, so the second may never do so on both sides.
declare void @g(ptr readnone) memory(argmem: readwrite)

define void @src(ptr %p, ptr %q) {
  call void @g(ptr %q) willreturn
  %unused = getelementptr i8, ptr %p, i64 1
  call void @g(ptr %p)
  ret void
}

define void @tgt(ptr %p, ptr %q) {
  call void @g(ptr %q) willreturn
  call void @g(ptr %p)
  ret void
}
