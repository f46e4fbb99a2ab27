; vp.merge fills lanes past the length from its last vector; vp.select leaves them undefined. %n = 1 shows it.
define <4 x i16> @src(<4 x i1> %m, <4 x i16> %a, <4 x i16> %b, i32 noundef %n) {
  %l = call i32 @llvm.umin.i32(i32 %n, i32 4)
  %r = call <4 x i16> @llvm.vp.merge.v4i16(<4 x i1> %m, <4 x i16> %a, <4 x i16> %b, i32 %l)
  ret <4 x i16> %r
}
define <4 x i16> @tgt(<4 x i1> %m, <4 x i16> %a, <4 x i16> %b, i32 noundef %n) {
  %l = call i32 @llvm.umin.i32(i32 %n, i32 4)
  %r = call <4 x i16> @llvm.vp.select.v4i16(<4 x i1> %m, <4 x i16> %a, <4 x i16> %b, i32 %l)
  ret <4 x i16> %r
}
