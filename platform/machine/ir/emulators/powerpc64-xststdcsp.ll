; qemu 7.2's `xststdcsp` takes a subnormal for a member of every class.
define <4 x i32> @f(float %subnormal) {
  %is_special = call i1 @llvm.is.fpclass.f32(float %subnormal, i32 519)
  %r = select i1 %is_special, <4 x i32> zeroinitializer, <4 x i32> <i32 -1, i32 -1, i32 -1, i32 -1>
  ret <4 x i32> %r
}
declare i1 @llvm.is.fpclass.f32(float, i32)
