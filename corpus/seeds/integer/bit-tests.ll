; Two masked tests joined by a logical and.
define i1 @f(i32 %x) {
  %a = and i32 %x, 12
  %b = and i32 %x, 65
  %clear = icmp eq i32 %a, 0
  %set = icmp eq i32 %b, 65
  %r = select i1 %clear, i1 %set, i1 false
  ret i1 %r
}
