; A callee that changes its own copy of an argument.
define internal i32 @bump(ptr byval(i32) align 4 %p) {
  %old = load i32, ptr %p
  %new = add i32 %old, 1
  store i32 %new, ptr %p
  ret i32 %new
}

define i32 @f(ptr %p) {
  %a = call i32 @bump(ptr byval(i32) align 4 %p)
  %b = load i32, ptr %p
  %r = mul i32 %a, %b
  ret i32 %r
}
