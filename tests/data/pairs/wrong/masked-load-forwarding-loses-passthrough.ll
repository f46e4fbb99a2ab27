; Disabled lanes come from the passthrough, not from the stored vector. With %m all false and %v all ones,
; the source returns zeros and the target ones.
define <4 x i8> @src(ptr %p, <4 x i8> %v, <4 x i1> noundef %m) {
  call void @llvm.masked.store.v4i8.p0(<4 x i8> %v, ptr align 1 %p, <4 x i1> %m)
  %r = call <4 x i8> @llvm.masked.load.v4i8.p0(ptr align 1 %p, <4 x i1> %m, <4 x i8> zeroinitializer)
  ret <4 x i8> %r
}
define <4 x i8> @tgt(ptr %p, <4 x i8> %v, <4 x i1> noundef %m) {
  call void @llvm.masked.store.v4i8.p0(<4 x i8> %v, ptr align 1 %p, <4 x i1> %m)
  ret <4 x i8> %v
}
