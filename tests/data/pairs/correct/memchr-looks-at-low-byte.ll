; memchr converts its key to unsigned char and does not stop at a zero byte, so three byte tests suffice.
@set = private constant [3 x i8] c"\09\00\FE"
declare ptr @memchr(ptr, i32, i64)
define i1 @src(i32 noundef %c) {
  %p = call ptr @memchr(ptr @set, i32 %c, i64 3)
  %r = icmp ne ptr %p, null
  ret i1 %r
}
define i1 @tgt(i32 noundef %c) {
  %b = trunc i32 %c to i8
  %x = icmp eq i8 %b, 9
  %y = icmp eq i8 %b, 0
  %z = icmp eq i8 %b, -2
  %o = or i1 %x, %y
  %r = or i1 %o, %z
  ret i1 %r
}
