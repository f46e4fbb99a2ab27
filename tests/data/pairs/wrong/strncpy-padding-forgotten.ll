; strncpy fills the rest of the buffer with zeros. With six bytes of 0xFF at %d, the target leaves the last three.
@word = private constant [3 x i8] c"ok\00"
declare ptr @strncpy(ptr, ptr, i64)
define ptr @src(ptr noundef %d) {
  %r = call ptr @strncpy(ptr %d, ptr @word, i64 6)
  ret ptr %r
}
define ptr @tgt(ptr noundef %d) {
  call void @llvm.memcpy.p0.p0.i64(ptr %d, ptr @word, i64 3, i1 false)
  ret ptr %d
}
