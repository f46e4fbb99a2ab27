; An unsigned sum that sticks at the maximum.
define i16 @f(i16 %x, i16 %y) {
  %sum = add i16 %x, %y
  %wrapped = icmp ult i16 %sum, %x
  %r = select i1 %wrapped, i16 -1, i16 %sum
  ret i16 %r
}
