; Saturating intrinsics feeding a comparison.
define i1 @f(i8 %x, i8 %y) {
  %a = call i8 @llvm.usub.sat.i8(i8 %x, i8 10)
  %b = call i8 @llvm.usub.sat.i8(i8 %a, i8 20)
  %c = call i8 @llvm.sadd.sat.i8(i8 %y, i8 100)
  %r = icmp ult i8 %b, %c
  ret i1 %r
}
