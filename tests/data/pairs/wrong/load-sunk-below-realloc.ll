; A successful realloc ends the old block even if the address stays. With %x = 1 and both allocations
; succeeding, the target reads freed memory.
declare noalias ptr @malloc(i64) nounwind willreturn allockind("alloc,uninitialized") allocsize(0) "alloc-family"="malloc"
declare noalias ptr @realloc(ptr allocptr, i64) nounwind willreturn allockind("realloc") allocsize(1) "alloc-family"="malloc"
define ptr @src(i32 noundef %x, ptr noalias %out) {
entry:
  %p = call ptr @malloc(i64 16)
  %bad = icmp eq ptr %p, null
  br i1 %bad, label %fail, label %ok
ok:
  store i32 %x, ptr %p
  %v = load i32, ptr %p
  %q = call ptr @realloc(ptr %p, i64 8)
  store i32 %v, ptr %out
  ret ptr %q
fail:
  ret ptr null
}
define ptr @tgt(i32 noundef %x, ptr noalias %out) {
entry:
  %p = call ptr @malloc(i64 16)
  %bad = icmp eq ptr %p, null
  br i1 %bad, label %fail, label %ok
ok:
  store i32 %x, ptr %p
  %q = call ptr @realloc(ptr %p, i64 8)
  %v = load i32, ptr %p
  store i32 %v, ptr %out
  ret ptr %q
fail:
  ret ptr null
}
