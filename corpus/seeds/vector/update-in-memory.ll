; One lane of a vector in memory is replaced.
define void @f(ptr %p, i32 %x) {
  %v = load <4 x i32>, ptr %p, align 4
  %changed = insertelement <4 x i32> %v, i32 %x, i64 2
  store <4 x i32> %changed, ptr %p, align 4
  ret void
}
