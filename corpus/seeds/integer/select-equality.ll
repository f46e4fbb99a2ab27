; A select whose condition fixes the value of one arm.
define i32 @f(i32 %x, i32 %y) {
  %zero = icmp eq i32 %x, 0
  %sum = add i32 %x, %y
  %chosen = select i1 %zero, i32 %y, i32 %sum
  %r = sub i32 0, %chosen
  ret i32 %r
}
