; A branch on a condition that the loop does not change.
define i32 @f(ptr %p, i1 %c, i32 %n) {
entry:
  %last = and i32 %n, 15
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %sum = phi i32 [ 0, %entry ], [ %total, %latch ]
  br i1 %c, label %write, label %latch

write:
  store i32 %sum, ptr %p
  br label %latch

latch:
  %term = phi i32 [ %i, %write ], [ 2, %loop ]
  %total = add i32 %sum, %term
  %next = add nuw nsw i32 %i, 1
  %more = icmp ult i32 %i, %last
  br i1 %more, label %loop, label %done

done:
  ret i32 %total
}
