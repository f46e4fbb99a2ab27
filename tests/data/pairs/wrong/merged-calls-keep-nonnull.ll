; Merged calls may keep only the attributes both had. With %c false and %p null the target has UB.
declare void @note(ptr)
define void @src(ptr noundef %p, i1 noundef %c) {
entry:
  br i1 %c, label %a, label %b
a:
  call void @note(ptr noundef nonnull %p)
  ret void
b:
  call void @note(ptr noundef %p)
  ret void
}
define void @tgt(ptr noundef %p, i1 noundef %c) {
  call void @note(ptr noundef nonnull %p)
  ret void
}
