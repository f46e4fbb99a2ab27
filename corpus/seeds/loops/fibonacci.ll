; Two phis that feed each other.
define i32 @f(i64 %n) {
entry:
  %last = and i64 %n, 31
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %a = phi i32 [ 0, %entry ], [ %b, %loop ]
  %b = phi i32 [ 1, %entry ], [ %sum, %loop ]
  %sum = add i32 %a, %b
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %i, %last
  br i1 %more, label %loop, label %done

done:
  ret i32 %b
}
