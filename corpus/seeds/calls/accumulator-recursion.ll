; A factorial, whose product can become an accumulator.
define internal i32 @factorial(i32 %n) {
entry:
  %base = icmp ult i32 %n, 2
  br i1 %base, label %done, label %recurse

recurse:
  %less = sub i32 %n, 1
  %rest = call i32 @factorial(i32 %less)
  %r = mul i32 %rest, %n
  ret i32 %r

done:
  ret i32 1
}

define i32 @f(i32 %x) {
  %n = and i32 %x, 7
  %r = call i32 @factorial(i32 %n)
  ret i32 %r
}
