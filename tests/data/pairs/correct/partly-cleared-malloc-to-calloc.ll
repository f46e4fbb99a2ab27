; calloc supplies the cleared prefix, and zeros are a valid choice for the uninitialised rest.
declare noalias ptr @malloc(i64) nounwind willreturn allockind("alloc,uninitialized") allocsize(0) memory(inaccessiblemem: readwrite) "alloc-family"="malloc"
declare noalias ptr @calloc(i64, i64) nounwind willreturn allockind("alloc,zeroed") allocsize(0,1) memory(inaccessiblemem: readwrite) "alloc-family"="malloc"
define ptr @src() {
entry:
  %p = call ptr @malloc(i64 24)
  %failed = icmp eq ptr %p, null
  br i1 %failed, label %exit, label %clear
clear:
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 10, i1 false)
  br label %exit
exit:
  ret ptr %p
}
define ptr @tgt() {
  %p = call ptr @calloc(i64 1, i64 24)
  ret ptr %p
}
