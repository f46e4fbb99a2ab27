; An inner loop bounded by the outer counter.
define i32 @f(i32 %n, i32 %x) {
entry:
  %last = and i32 %n, 7
  br label %outer

outer:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  %carried = phi i32 [ %x, %entry ], [ %total, %latch ]
  br label %inner

inner:
  %j = phi i32 [ 0, %outer ], [ %j.next, %inner ]
  %sum = phi i32 [ %carried, %outer ], [ %total, %inner ]
  %term = xor i32 %i, %j
  %total = add i32 %sum, %term
  %j.next = add nuw nsw i32 %j, 1
  %j.more = icmp ult i32 %j, %i
  br i1 %j.more, label %inner, label %latch

latch:
  %i.next = add nuw nsw i32 %i, 1
  %i.more = icmp ult i32 %i, %last
  br i1 %i.more, label %outer, label %done

done:
  ret i32 %total
}
