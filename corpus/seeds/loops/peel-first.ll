; A first iteration that differs from the rest.
define i32 @f(i32 %x, i64 %n) {
entry:
  %last = and i64 %n, 15
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %value = phi i32 [ 1, %entry ], [ %new, %loop ]
  %first = icmp eq i64 %i, 0
  %factor = select i1 %first, i32 %x, i32 5
  %new = mul i32 %value, %factor
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %i, %last
  br i1 %more, label %loop, label %done

done:
  ret i32 %new
}
