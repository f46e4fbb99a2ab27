; A widening product, reduced.
define i32 @f(<4 x i8> %v, <4 x i8> %w) {
  %wv = zext <4 x i8> %v to <4 x i32>
  %ww = sext <4 x i8> %w to <4 x i32>
  %product = mul nsw <4 x i32> %wv, %ww
  %r = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %product)
  ret i32 %r
}
