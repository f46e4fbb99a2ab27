; Each element minus the one before: a first-order recurrence.
define void @f(ptr %p, i64 %n) {
entry:
  %last = and i64 %n, 15
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %previous = phi i8 [ 0, %entry ], [ %value, %loop ]
  %at = getelementptr inbounds i8, ptr %p, i64 %i
  %value = load i8, ptr %at
  %difference = sub i8 %value, %previous
  store i8 %difference, ptr %at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %i, %last
  br i1 %more, label %loop, label %done

done:
  ret void
}
