; A call through a choice of two functions.
define internal i16 @twice(i16 %x) {
  %r = shl i16 %x, 1
  ret i16 %r
}

define internal i16 @complement(i16 %x) {
  %r = xor i16 %x, -1
  ret i16 %r
}

define i16 @f(i1 %c, i16 %x) {
  %callee = select i1 %c, ptr @twice, ptr @complement
  %r = call i16 %callee(i16 %x)
  ret i16 %r
}
