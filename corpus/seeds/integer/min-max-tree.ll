; Nested minima and maxima that share operands.
define i8 @f(i8 %x, i8 %y, i8 %z) {
  %a = call i8 @llvm.umin.i8(i8 %x, i8 %y)
  %b = call i8 @llvm.umin.i8(i8 %x, i8 %z)
  %c = call i8 @llvm.umax.i8(i8 %a, i8 %b)
  %r = call i8 @llvm.abs.i8(i8 %c, i1 false)
  ret i8 %r
}
