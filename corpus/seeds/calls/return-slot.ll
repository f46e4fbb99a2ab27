; A result built in a temporary and then copied out.
define internal void @make(ptr noalias %out, i32 %x) noinline {
  store i32 %x, ptr %out
  %second = getelementptr inbounds i8, ptr %out, i64 4
  store i32 9, ptr %second
  ret void
}

define void @f(ptr noalias %to, i32 %x) {
  %slot = alloca [2 x i32]
  call void @make(ptr %slot, i32 %x)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %slot, i64 8, i1 false)
  ret void
}
