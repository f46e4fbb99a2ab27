; An overflow test behind a needless test for zero.
define i1 @f(i8 %x, i8 %y) {
  %pair = call { i8, i1 } @llvm.umul.with.overflow.i8(i8 %x, i8 %y)
  %overflow = extractvalue { i8, i1 } %pair, 1
  %some = icmp ne i8 %x, 0
  %r = and i1 %some, %overflow
  ret i1 %r
}
