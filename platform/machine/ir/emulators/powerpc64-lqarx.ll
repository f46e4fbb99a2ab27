; qemu 7.2's `lqarx` reserves nothing, so the store after it always fails and this loop never ends.
define <4 x i32> @f() {
  %slot = alloca i128, align 16
  store i128 0, ptr %slot, align 16
  %pair = cmpxchg ptr %slot, i128 0, i128 -1 monotonic monotonic, align 16
  %lanes = load <4 x i32>, ptr %slot, align 16
  ret <4 x i32> %lanes
}
