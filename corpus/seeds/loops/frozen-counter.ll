; A counter that is frozen before its use.
define i8 @f(i8 %start) {
entry:
  br label %loop

loop:
  %i = phi i8 [ %start, %entry ], [ %next, %loop ]
  %trips = phi i8 [ 0, %entry ], [ %trips.next, %loop ]
  %next = add nsw i8 %i, 3
  %frozen = freeze i8 %next
  %trips.next = add nuw i8 %trips, 1
  %more = icmp ult i8 %trips.next, 3
  br i1 %more, label %loop, label %done

done:
  ret i8 %frozen
}
