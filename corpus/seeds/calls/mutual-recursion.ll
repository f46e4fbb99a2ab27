; Two functions that hand a pointer back and forth.
define internal i32 @odd(ptr %p, i8 %n) noinline {
  %less = lshr i8 %n, 1
  %r = call i32 @f(ptr %p, i8 %less)
  %sum = xor i32 %r, 5
  ret i32 %sum
}

define i32 @f(ptr %p, i8 %n) noinline {
entry:
  %last = icmp eq i8 %n, 0
  br i1 %last, label %done, label %again

again:
  %deeper = call i32 @odd(ptr %p, i8 %n)
  ret i32 %deeper

done:
  %v = load i32, ptr %p
  ret i32 %v
}
