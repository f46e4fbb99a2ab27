; Whether exactly one bit is set.
define i1 @f(i64 %x) {
  %less = add i64 %x, -1
  %rest = and i64 %x, %less
  %single = icmp eq i64 %rest, 0
  %some = icmp ne i64 %x, 0
  %r = and i1 %single, %some
  ret i1 %r
}
