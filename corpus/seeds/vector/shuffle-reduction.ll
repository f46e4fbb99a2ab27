; A maximum found by halving.
define i16 @f(<4 x i16> %v) {
  %upper = shufflevector <4 x i16> %v, <4 x i16> poison, <4 x i32> <i32 2, i32 3, i32 poison, i32 poison>
  %two = call <4 x i16> @llvm.smax.v4i16(<4 x i16> %v, <4 x i16> %upper)
  %second = shufflevector <4 x i16> %two, <4 x i16> poison, <4 x i32> <i32 1, i32 poison, i32 poison, i32 poison>
  %one = call <4 x i16> @llvm.smax.v4i16(<4 x i16> %two, <4 x i16> %second)
  %r = extractelement <4 x i16> %one, i64 0
  ret i16 %r
}
