; A freeze that can move towards the argument.
define i8 @f(i8 %x) {
  %a = add i8 %x, 3
  %frozen = freeze i8 %a
  %small = icmp ult i8 %frozen, 16
  %r = select i1 %small, i8 %frozen, i8 15
  ret i8 %r
}
