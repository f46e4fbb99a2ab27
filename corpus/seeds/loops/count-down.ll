; A signed counter that falls in steps of three.
define i8 @f(i8 %n) {
entry:
  %start = and i8 %n, 63
  br label %loop

loop:
  %i = phi i8 [ %start, %entry ], [ %next, %loop ]
  %next = add nsw i8 %i, -3
  %more = icmp sgt i8 %next, 0
  br i1 %more, label %loop, label %done

done:
  ret i8 %next
}
