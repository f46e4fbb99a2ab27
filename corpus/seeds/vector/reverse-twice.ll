; An operation between two reversals.
define <4 x i16> @f(<4 x i16> %v, <4 x i16> %w) {
  %rv = shufflevector <4 x i16> %v, <4 x i16> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  %rw = shufflevector <4 x i16> %w, <4 x i16> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  %difference = sub <4 x i16> %rv, %rw
  %r = call <4 x i16> @llvm.vector.reverse.v4i16(<4 x i16> %difference)
  ret <4 x i16> %r
}
