; The length of a suffix of a constant string.
@text = private unnamed_addr constant [9 x i8] c"compiler\00"

declare i64 @strlen(ptr)

define i64 @f(i64 %i) {
  %offset = and i64 %i, 7
  %suffix = getelementptr inbounds [9 x i8], ptr @text, i64 0, i64 %offset
  %r = call i64 @strlen(ptr %suffix)
  ret i64 %r
}
