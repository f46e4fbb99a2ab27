; Masked-off lanes of vp.udiv do not divide, and vp.merge replaces their poison with the dividend.
define <4 x i8> @src(<4 x i8> noundef %a, <4 x i8> noundef %b) {
  %d = call <4 x i8> @llvm.umax.v4i8(<4 x i8> %b, <4 x i8> splat (i8 1))
  %q = udiv <4 x i8> %a, %d
  %r = shufflevector <4 x i8> %q, <4 x i8> %a, <4 x i32> <i32 0, i32 1, i32 2, i32 7>
  ret <4 x i8> %r
}
define <4 x i8> @tgt(<4 x i8> noundef %a, <4 x i8> noundef %b) {
  %m = icmp ne <4 x i8> %b, zeroinitializer
  %q = call <4 x i8> @llvm.vp.udiv.v4i8(<4 x i8> %a, <4 x i8> %b, <4 x i1> %m, i32 3)
  %r = call <4 x i8> @llvm.vp.merge.v4i8(<4 x i1> %m, <4 x i8> %q, <4 x i8> %a, i32 3)
  ret <4 x i8> %r
}
