; Narrow arithmetic that a target with wide registers would rather do wide.
define i32 @f(i8 zeroext %x, i8 zeroext %y, i32 %a, i32 %b) {
  %sum = add nuw i8 %x, %y
  %less = add i8 %sum, -3
  %is.small = icmp ult i8 %less, 100
  %result = select i1 %is.small, i32 %a, i32 %b
  ret i32 %result
}
