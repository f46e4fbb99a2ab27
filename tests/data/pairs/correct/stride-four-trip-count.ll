; Unless %n is a multiple of 4 the loop spins silently, which mustprogress makes undefined behavior.
define i8 @src(i8 noundef %n) mustprogress {
entry:
  br label %head
head:
  %i = phi i8 [ 0, %entry ], [ %i1, %body ]
  %k = phi i8 [ 0, %entry ], [ %k1, %body ]
  %end = icmp eq i8 %i, %n
  br i1 %end, label %exit, label %body
body:
  %i1 = add i8 %i, 4
  %k1 = add i8 %k, 1
  br label %head
exit:
  ret i8 %k
}
define noundef i8 @tgt(i8 noundef %n) mustprogress willreturn {
  %k = lshr exact i8 %n, 2
  ret i8 %k
}
