; A silent mustprogress loop has to reach its exit, so the counter ends at %end; an odd %end is UB in the source.
define i8 @src(i8 %end) mustprogress {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 6
  %done = icmp eq i8 %i, %end
  br i1 %done, label %exit, label %loop
exit:
  ret i8 %i
}
define i8 @tgt(i8 %end) mustprogress willreturn {
  %r = and i8 %end, -2
  ret i8 %r
}
