; Whether a character is one of a few.
@vowels = private unnamed_addr constant [6 x i8] c"aeiou\00"

declare ptr @memchr(ptr, i32, i64)

define i1 @f(i32 %c) {
  %at = call ptr @memchr(ptr @vowels, i32 %c, i64 5)
  %r = icmp ne ptr %at, null
  ret i1 %r
}
