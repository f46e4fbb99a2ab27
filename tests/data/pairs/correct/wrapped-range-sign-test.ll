; Outside -6..5 the argument is poison; inside, "unsigned below 100" is the same as "not negative".
define i8 @src(i8 range(i8 -6, 6) %x) {
  %c = icmp ult i8 %x, 100
  %r = select i1 %c, i8 %x, i8 0
  ret i8 %r
}
define range(i8 0, 6) i8 @tgt(i8 range(i8 -6, 6) %x) {
  %r = call i8 @llvm.smax.i8(i8 %x, i8 0)
  ret i8 %r
}
