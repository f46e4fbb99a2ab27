; A fresh block cleared in part may become a block cleared in full: zero refines uninitialized bytes.
declare noalias ptr @malloc(i64) nounwind willreturn allockind("alloc,uninitialized") allocsize(0) "alloc-family"="malloc" memory(inaccessiblemem: readwrite)
declare noalias ptr @calloc(i64, i64) nounwind willreturn allockind("alloc,zeroed") allocsize(0, 1) "alloc-family"="malloc" memory(inaccessiblemem: readwrite)
define ptr @src() {
entry:
  %p = call ptr @malloc(i64 24)
  %bad = icmp eq ptr %p, null
  br i1 %bad, label %done, label %clear
clear:
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 20, i1 false)
  br label %done
done:
  ret ptr %p
}
define ptr @tgt() {
  %p = call ptr @calloc(i64 1, i64 24)
  ret ptr %p
}
