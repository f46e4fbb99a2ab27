define i32 @f(i32 %x, i32 %y) {
  %sum = add i32 %x, %y
  %quarter = sdiv i32 %sum, 4
  ret i32 %quarter
}
