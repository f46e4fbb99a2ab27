; A disabled vp.udiv lane does not divide, even by zero, and vp.merge takes such lanes from its fallback.
define <4 x i8> @src(<4 x i8> noundef %a, <4 x i8> noundef %b, i32 noundef %n) {
  %evl = call i32 @llvm.umin.i32(i32 %n, i32 4)
  %in = call <4 x i1> @llvm.get.active.lane.mask.v4i1.i32(i32 0, i32 %evl)
  %nz = icmp ne <4 x i8> %b, zeroinitializer
  %on = and <4 x i1> %in, %nz
  %d = select <4 x i1> %on, <4 x i8> %b, <4 x i8> splat (i8 1)
  %r = udiv <4 x i8> %a, %d
  ret <4 x i8> %r
}
define <4 x i8> @tgt(<4 x i8> noundef %a, <4 x i8> noundef %b, i32 noundef %n) {
  %evl = call i32 @llvm.umin.i32(i32 %n, i32 4)
  %nz = icmp ne <4 x i8> %b, zeroinitializer
  %q = call <4 x i8> @llvm.vp.udiv.v4i8(<4 x i8> %a, <4 x i8> %b, <4 x i1> %nz, i32 %evl)
  %r = call <4 x i8> @llvm.vp.merge.v4i8(<4 x i1> %nz, <4 x i8> %q, <4 x i8> %a, i32 %evl)
  ret <4 x i8> %r
}
