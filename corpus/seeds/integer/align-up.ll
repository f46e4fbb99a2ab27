; Rounding up to a multiple of 16.
define i64 @f(i64 %x) {
  %low = and i64 %x, 15
  %aligned = icmp eq i64 %low, 0
  %beyond = add i64 %x, 16
  %next = and i64 %beyond, -16
  %r = select i1 %aligned, i64 %x, i64 %next
  ret i64 %r
}
