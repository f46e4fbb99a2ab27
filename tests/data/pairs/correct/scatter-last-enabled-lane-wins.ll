; Lanes are stored from low to high, so lane 2 wins; the disabled lane's poison address is never used.
define void @src(ptr %p, <4 x i16> %v) {
  %one = insertelement <4 x ptr> poison, ptr %p, i32 0
  %ps = shufflevector <4 x ptr> %one, <4 x ptr> poison, <4 x i32> <i32 0, i32 0, i32 0, i32 poison>
  call void @llvm.masked.scatter.v4i16.v4p0(<4 x i16> %v, <4 x ptr> align 2 %ps, <4 x i1> <i1 true, i1 true, i1 true, i1 false>)
  ret void
}
define void @tgt(ptr %p, <4 x i16> %v) {
  %e = extractelement <4 x i16> %v, i32 2
  store i16 %e, ptr %p, align 2
  ret void
}
