; Two halves widened, joined and narrowed.
define <4 x i8> @f(<2 x i16> %v, <2 x i16> %w) {
  %wv = zext <2 x i16> %v to <2 x i32>
  %ww = zext <2 x i16> %w to <2 x i32>
  %both = shufflevector <2 x i32> %wv, <2 x i32> %ww, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %high = lshr <4 x i32> %both, splat (i32 4)
  %r = trunc <4 x i32> %high to <4 x i8>
  ret <4 x i8> %r
}
