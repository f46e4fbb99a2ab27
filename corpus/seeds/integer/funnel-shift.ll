; A funnel shift of swapped bytes.
define i32 @f(i32 %x, i32 %y) {
  %a = call i32 @llvm.bswap.i32(i32 %x)
  %b = call i32 @llvm.fshl.i32(i32 %a, i32 %y, i32 8)
  %r = and i32 %b, 65280
  ret i32 %r
}
