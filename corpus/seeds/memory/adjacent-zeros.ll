; Adjacent stores that add up to a fill.
define void @f(ptr %p) {
  %p4 = getelementptr inbounds i8, ptr %p, i64 4
  %p6 = getelementptr inbounds i8, ptr %p, i64 6
  %p8 = getelementptr inbounds i8, ptr %p, i64 8
  store i32 0, ptr %p
  store i16 0, ptr %p4
  store i16 0, ptr %p6
  store float 0.0, ptr %p8
  ret void
}
