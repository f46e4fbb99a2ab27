; A shift until nothing is left.
define i16 @f(i16 %x) {
entry:
  br label %loop

loop:
  %bits = phi i16 [ %x, %entry ], [ %rest, %loop ]
  %count = phi i16 [ 0, %entry ], [ %next, %loop ]
  %rest = lshr i16 %bits, 1
  %next = add i16 %count, 1
  %empty = icmp eq i16 %rest, 0
  br i1 %empty, label %done, label %loop

done:
  ret i16 %next
}
