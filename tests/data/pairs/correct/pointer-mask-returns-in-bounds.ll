; A plain getelementptr may leave the object; ptrmask keeps its provenance and lands on the aligned base.
define i32 @src(i32 %x, i64 noundef %i) {
  ret i32 %x
}
define i32 @tgt(i32 %x, i64 noundef %i) {
  %a = alloca i32, align 32
  store i32 %x, ptr %a
  %tag = and i64 %i, 31
  %t = getelementptr i8, ptr %a, i64 %tag
  %p = call ptr @llvm.ptrmask.p0.i64(ptr %t, i64 -32)
  %r = load i32, ptr %p
  ret i32 %r
}
