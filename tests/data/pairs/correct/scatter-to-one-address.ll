; Scatter lanes are written in rising order, so with a single address only the highest enabled lane is left.
define void @src(ptr %p, <4 x i16> %v) {
  %ps = getelementptr i16, ptr %p, <4 x i64> zeroinitializer
  call void @llvm.masked.scatter.v4i16.v4p0(<4 x i16> %v, <4 x ptr> align 2 %ps, <4 x i1> <i1 true, i1 false, i1 true, i1 false>)
  ret void
}
define void @tgt(ptr %p, <4 x i16> %v) {
  %e = extractelement <4 x i16> %v, i64 2
  store i16 %e, ptr %p, align 2
  ret void
}
