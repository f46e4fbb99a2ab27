; A conjunction of complements, then an exclusive or.
define i8 @f(i8 %x, i8 %y) {
  %nx = xor i8 %x, -1
  %ny = xor i8 %y, -1
  %neither = and i8 %nx, %ny
  %both = and i8 %x, %y
  %r = xor i8 %neither, %both
  ret i8 %r
}
