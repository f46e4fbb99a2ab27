; A search with two exits.
define i64 @f(ptr dereferenceable(16) %p, i8 %x) {
entry:
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %at = getelementptr inbounds i8, ptr %p, i64 %i
  %byte = load i8, ptr %at
  %match = icmp eq i8 %byte, %x
  br i1 %match, label %done, label %latch

latch:
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, 16
  br i1 %more, label %loop, label %done

done:
  %r = phi i64 [ %i, %loop ], [ -1, %latch ]
  ret i64 %r
}
