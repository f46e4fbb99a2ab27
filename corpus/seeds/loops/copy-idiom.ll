; A loop that is a memcpy.
define void @f(ptr noalias %p, ptr noalias %q, i64 %n) {
entry:
  %last = and i64 %n, 7
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr inbounds i16, ptr %q, i64 %i
  %to = getelementptr inbounds i16, ptr %p, i64 %i
  %value = load i16, ptr %from
  store i16 %value, ptr %to
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %i, %last
  br i1 %more, label %loop, label %done

done:
  ret void
}
