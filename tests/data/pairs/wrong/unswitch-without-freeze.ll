; The invariant test needs a freeze when the body may never run. Input: %n = 0, %k = 127 makes only the target branch on poison.
define i8 @src(i8 noundef %n, i8 noundef %k) {
entry:
  %k1 = add nsw i8 %k, 1
  %stop = icmp sgt i8 %k1, 10
  br label %head
head:
  %i = phi i8 [ 0, %entry ], [ %next, %body ]
  %more = icmp ult i8 %i, %n
  br i1 %more, label %body, label %exit
body:
  %next = add i8 %i, 1
  br i1 %stop, label %exit, label %head
exit:
  ret i8 %i
}
define i8 @tgt(i8 noundef %n, i8 noundef %k) {
entry:
  %k1 = add nsw i8 %k, 1
  %stop = icmp sgt i8 %k1, 10
  br i1 %stop, label %exit, label %head
head:
  %i = phi i8 [ 0, %entry ], [ %next, %head ]
  %next = add i8 %i, 1
  %more = icmp ult i8 %i, %n
  br i1 %more, label %head, label %exit
exit:
  %r = phi i8 [ 0, %entry ], [ %i, %head ]
  ret i8 %r
}
