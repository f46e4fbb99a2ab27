; The last index at which an array holds a value.
define i64 @f(ptr %p, i8 %x, i64 %n) {
entry:
  %last = and i64 %n, 15
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %found = phi i64 [ -1, %entry ], [ %latest, %loop ]
  %at = getelementptr inbounds i8, ptr %p, i64 %i
  %byte = load i8, ptr %at
  %match = icmp eq i8 %byte, %x
  %latest = select i1 %match, i64 %i, i64 %found
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %i, %last
  br i1 %more, label %loop, label %done

done:
  ret i64 %latest
}
