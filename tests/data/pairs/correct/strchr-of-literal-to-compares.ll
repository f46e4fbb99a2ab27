; strchr converts its int argument to char and also matches the terminator.
@signs = private constant [3 x i8] c"+-\00"
declare ptr @strchr(ptr, i32)
define i1 @src(i32 noundef %c) {
  %p = call ptr @strchr(ptr @signs, i32 %c)
  %r = icmp ne ptr %p, null
  ret i1 %r
}
define i1 @tgt(i32 noundef %c) {
  %b = trunc i32 %c to i8
  %plus = icmp eq i8 %b, 43
  %minus = icmp eq i8 %b, 45
  %nul = icmp eq i8 %b, 0
  %sign = or i1 %plus, %minus
  %r = or i1 %sign, %nul
  ret i1 %r
}
