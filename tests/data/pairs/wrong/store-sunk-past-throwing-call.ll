; willreturn still allows an exception. If @check throws with %x = 3, @progress is 3 only in the source.
@progress = global i32 0
declare void @check(i32) willreturn memory(inaccessiblemem: readwrite)
define void @src(i32 noundef %x) {
  store i32 %x, ptr @progress
  call void @check(i32 %x)
  ret void
}
define void @tgt(i32 noundef %x) {
  call void @check(i32 %x)
  store i32 %x, ptr @progress
  ret void
}
