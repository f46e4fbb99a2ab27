; The parity of a reversed and complemented value.
define i1 @f(i16 %x) {
  %reversed = call i16 @llvm.bitreverse.i16(i16 %x)
  %flipped = xor i16 %reversed, -1
  %count = call i16 @llvm.ctpop.i16(i16 %flipped)
  %r = trunc i16 %count to i1
  ret i1 %r
}
