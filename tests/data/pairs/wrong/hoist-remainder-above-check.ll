; nounwind does not mean that the call returns. Input: %d = 0 and @check exits the program; only the target divides.
declare void @check(i32) nounwind memory(inaccessiblemem: readwrite)
define i32 @src(i32 noundef %x, i32 noundef %d) {
  call void @check(i32 %d)
  %r = urem i32 %x, %d
  ret i32 %r
}
define i32 @tgt(i32 noundef %x, i32 noundef %d) {
  %r = urem i32 %x, %d
  call void @check(i32 %d)
  ret i32 %r
}
