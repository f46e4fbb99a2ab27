; The lane mask adds without wrapping. Input: %base = -2, %n = 5 has no active lane, yet the target enables lanes 2 and 3.
define <4 x i1> @src(i32 %base, i32 %n) {
  %m = call <4 x i1> @llvm.get.active.lane.mask.v4i1.i32(i32 %base, i32 %n)
  ret <4 x i1> %m
}
define <4 x i1> @tgt(i32 %base, i32 %n) {
  %b0 = insertelement <4 x i32> poison, i32 %base, i64 0
  %b = shufflevector <4 x i32> %b0, <4 x i32> poison, <4 x i32> zeroinitializer
  %n0 = insertelement <4 x i32> poison, i32 %n, i64 0
  %ns = shufflevector <4 x i32> %n0, <4 x i32> poison, <4 x i32> zeroinitializer
  %iv = add <4 x i32> %b, <i32 0, i32 1, i32 2, i32 3>
  %m = icmp ult <4 x i32> %iv, %ns
  ret <4 x i1> %m
}
