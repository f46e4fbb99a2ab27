; A plain store may not sink below the release that publishes it. With %x = 1, a thread that acquires
; @ready = 1 and then reads @data sees 1 in the source but races in the target.
@data = global i32 0
@ready = global i32 0
define void @src(i32 noundef %x) {
  store i32 %x, ptr @data
  store atomic i32 1, ptr @ready release, align 4
  ret void
}
define void @tgt(i32 noundef %x) {
  store atomic i32 1, ptr @ready release, align 4
  store i32 %x, ptr @data
  ret void
}
