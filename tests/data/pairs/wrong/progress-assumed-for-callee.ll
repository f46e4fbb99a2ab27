; The caller's mustprogress does not bind its callee. With %x = 1 the source hangs legally and the target returns.
define internal void @wind_down(i8 %x) nounwind memory(none) {
entry:
  br label %loop
loop:
  %i = phi i8 [ %x, %entry ], [ %n, %loop ]
  %n = sub i8 %i, 2
  %z = icmp eq i8 %i, 0
  br i1 %z, label %exit, label %loop
exit:
  ret void
}
define i8 @src(i8 noundef %x) mustprogress {
  call void @wind_down(i8 %x)
  ret i8 %x
}
define i8 @tgt(i8 noundef %x) mustprogress {
  ret i8 %x
}
