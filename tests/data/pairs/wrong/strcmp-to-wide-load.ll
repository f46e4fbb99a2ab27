; strcmp needs no bytes beyond the terminator. Input: %s is an empty string in a one-byte object, which the target overreads.
target datalayout = "e"
@word = private constant [4 x i8] c"yes\00"
declare i32 @strcmp(ptr, ptr)
define i1 @src(ptr noundef %s) {
  %c = call i32 @strcmp(ptr %s, ptr @word)
  %r = icmp eq i32 %c, 0
  ret i1 %r
}
define i1 @tgt(ptr noundef %s) {
  %w = load i32, ptr %s, align 1
  %f = freeze i32 %w
  %r = icmp eq i32 %f, 7562617
  ret i1 %r
}
