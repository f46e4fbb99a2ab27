; A masked load feeding a masked store.
define void @f(ptr %to, ptr %from, <4 x i1> noundef %mask) {
  %v = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr align 4 %from, <4 x i1> %mask, <4 x i32> zeroinitializer)
  %sum = add <4 x i32> %v, splat (i32 1)
  call void @llvm.masked.store.v4i32.p0(<4 x i32> %sum, ptr align 4 %to, <4 x i1> <i1 true, i1 false, i1 true, i1 true>)
  ret void
}
