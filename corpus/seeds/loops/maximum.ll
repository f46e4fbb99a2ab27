; A maximum found by compare and select.
define i16 @f(ptr %p, i64 %n) {
entry:
  %last = and i64 %n, 7
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %best = phi i16 [ -32768, %entry ], [ %larger, %loop ]
  %at = getelementptr inbounds i16, ptr %p, i64 %i
  %value = load i16, ptr %at
  %better = icmp sgt i16 %value, %best
  %larger = select i1 %better, i16 %value, i16 %best
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %i, %last
  br i1 %more, label %loop, label %done

done:
  ret i16 %larger
}
