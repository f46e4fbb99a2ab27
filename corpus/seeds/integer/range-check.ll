; Two comparisons that bound one value.
define i1 @f(i8 %x) {
  %from = icmp sge i8 %x, 48
  %to = icmp sle i8 %x, 57
  %digit = and i1 %from, %to
  %dot = icmp eq i8 %x, 46
  %r = or i1 %digit, %dot
  ret i1 %r
}
