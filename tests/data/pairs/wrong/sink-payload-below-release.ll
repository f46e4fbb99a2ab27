; A plain store cannot move below a release store. Input: @data = 0, %v = 5; a thread that acquires the flag now races on @data.
@data = global i32 0, align 4
@ready = global i32 0, align 4
define void @src(i32 noundef %v) {
  store i32 %v, ptr @data, align 4
  store atomic i32 1, ptr @ready release, align 4
  ret void
}
define void @tgt(i32 noundef %v) {
  store atomic i32 1, ptr @ready release, align 4
  store i32 %v, ptr @data, align 4
  ret void
}
