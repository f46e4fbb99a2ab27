; A loop that vectorises behind a run-time alias check.
define void @f(ptr %p, ptr %q, i64 %n) {
entry:
  %last = and i64 %n, 15
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr inbounds i8, ptr %q, i64 %i
  %to = getelementptr inbounds i8, ptr %p, i64 %i
  %a = load i8, ptr %from
  %b = load i8, ptr %to
  %sum = add i8 %a, %b
  store i8 %sum, ptr %to
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %i, %last
  br i1 %more, label %loop, label %done

done:
  ret void
}
