; A rotated loop with a closed form.
define i32 @f(i32 %n) {
entry:
  %last = and i32 %n, 31
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %total, %loop ]
  %total = add i32 %sum, %i
  %next = add nuw nsw i32 %i, 1
  %more = icmp ult i32 %i, %last
  br i1 %more, label %loop, label %done

done:
  ret i32 %total
}
