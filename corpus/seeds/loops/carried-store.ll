; A store that the next iteration loads.
define void @f(ptr %p, i64 %n) {
entry:
  %last = and i64 %n, 7
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr inbounds i8, ptr %p, i64 %i
  %to = getelementptr inbounds i8, ptr %from, i64 1
  %value = load i8, ptr %from
  %triple = mul i8 %value, 3
  store i8 %triple, ptr %to
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %i, %last
  br i1 %more, label %loop, label %done

done:
  ret void
}
