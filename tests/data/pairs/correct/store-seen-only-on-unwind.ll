; The first store could be seen only after an exception, and dead_on_unwind turns it into poison then.
declare void @may_throw() willreturn memory(inaccessiblemem: readwrite)
define void @src(ptr noalias dead_on_unwind %out, i32 %x) {
  store i32 -1, ptr %out
  call void @may_throw()
  store i32 %x, ptr %out
  ret void
}
define void @tgt(ptr noalias dead_on_unwind %out, i32 %x) {
  call void @may_throw()
  store i32 %x, ptr %out
  ret void
}
