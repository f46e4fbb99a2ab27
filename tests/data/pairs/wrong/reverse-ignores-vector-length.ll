; vp.reverse mirrors only the first evl lanes. Input: %v = <1, 2, 3, 4>, %short = true puts 3 in lane 0, but the target has 4.
define <4 x i16> @src(<4 x i16> %v, i1 noundef %short) {
  %evl = select i1 %short, i32 3, i32 4
  %r = call <4 x i16> @llvm.experimental.vp.reverse.v4i16(<4 x i16> %v, <4 x i1> splat (i1 true), i32 %evl)
  ret <4 x i16> %r
}
define <4 x i16> @tgt(<4 x i16> %v, i1 noundef %short) {
  %r = shufflevector <4 x i16> %v, <4 x i16> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  ret <4 x i16> %r
}
