; Formats that can become putchar and puts.
@character = private unnamed_addr constant [3 x i8] c"%c\00"
@line = private unnamed_addr constant [6 x i8] c"done\0A\00"

declare i32 @printf(ptr, ...)

define void @f(i32 noundef %c) {
  %a = call i32 (ptr, ...) @printf(ptr @character, i32 %c)
  %b = call i32 (ptr, ...) @printf(ptr @line)
  ret void
}
