; No other thread can see what %p points to, and a volatile access only keeps its place among other volatile ones.
define void @src(ptr noalias %p, ptr %flag) {
  store volatile i8 1, ptr %p
  store atomic i16 0, ptr %flag release, align 2
  ret void
}

define void @tgt(ptr noalias %p, ptr %flag) {
  store atomic i16 0, ptr %flag release, align 2
  store volatile i8 1, ptr %p
  ret void
}
