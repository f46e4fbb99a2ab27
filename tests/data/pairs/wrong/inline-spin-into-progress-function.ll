; A callee without mustprogress may spin forever, but once inlined here its loop may not. Input: %x = 0 turns a defined hang into UB.
define internal void @hang_on_zero(i8 %x) {
entry:
  br label %loop
loop:
  %z = icmp eq i8 %x, 0
  br i1 %z, label %loop, label %exit
exit:
  ret void
}
define i8 @src(i8 noundef %x) mustprogress {
  call void @hang_on_zero(i8 %x)
  ret i8 %x
}
define i8 @tgt(i8 noundef %x) mustprogress {
entry:
  br label %loop
loop:
  %z = icmp eq i8 %x, 0
  br i1 %z, label %loop, label %exit
exit:
  ret i8 %x
}
