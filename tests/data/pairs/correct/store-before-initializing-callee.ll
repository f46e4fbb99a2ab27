; The callee cannot see the old bytes 4..7 and replaces them, so only the store to bytes 0..3 matters.
declare void @fill(ptr captures(none) initializes((4, 8))) nounwind willreturn memory(argmem: readwrite)
define i64 @src(i32 noundef %x) {
  %a = alloca i64, align 8
  %hi = getelementptr inbounds i8, ptr %a, i64 4
  store i32 %x, ptr %a
  store i32 77, ptr %hi
  call void @fill(ptr %a)
  %r = load i64, ptr %a
  ret i64 %r
}
define i64 @tgt(i32 noundef %x) {
  %a = alloca i64, align 8
  store i32 %x, ptr %a
  call void @fill(ptr %a)
  %r = load i64, ptr %a
  ret i64 %r
}
