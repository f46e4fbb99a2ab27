; A masked load feeding a masked store. They are in LLVM 19's form, which a newer LLVM upgrades.
define void @f(ptr %to, ptr %from, <4 x i1> noundef %mask) {
  %v = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr %from, i32 4, <4 x i1> %mask, <4 x i32> zeroinitializer)
  %sum = add <4 x i32> %v, splat (i32 1)
  call void @llvm.masked.store.v4i32.p0(<4 x i32> %sum, ptr %to, i32 4, <4 x i1> <i1 true, i1 false, i1 true, i1 true>)
  ret void
}

declare <4 x i32> @llvm.masked.load.v4i32.p0(ptr, i32, <4 x i1>, <4 x i32>)
declare void @llvm.masked.store.v4i32.p0(<4 x i32>, ptr, i32, <4 x i1>)
