; A constant string, copied and compared.
@yes = private unnamed_addr constant [4 x i8] c"yes\00"
@yet = private unnamed_addr constant [4 x i8] c"yet\00"

declare ptr @strcpy(ptr, ptr)
declare i32 @strcmp(ptr, ptr)

define i1 @f(ptr %p) {
  %copy = call ptr @strcpy(ptr %p, ptr @yes)
  %order = call i32 @strcmp(ptr %copy, ptr @yet)
  %r = icmp slt i32 %order, 0
  ret i1 %r
}
