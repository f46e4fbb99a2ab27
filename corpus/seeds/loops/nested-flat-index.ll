; Two counters that only serve to make one index.
@cells = global [16 x i8] zeroinitializer

define void @f(i8 %x) {
entry:
  br label %outer

outer:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  br label %inner

inner:
  %j = phi i64 [ 0, %outer ], [ %j.next, %inner ]
  %row = mul i64 %i, 4
  %index = add i64 %row, %j
  %cell = getelementptr inbounds i8, ptr @cells, i64 %index
  store i8 %x, ptr %cell
  %j.next = add nuw nsw i64 %j, 1
  %j.more = icmp ult i64 %j.next, 4
  br i1 %j.more, label %inner, label %latch

latch:
  %i.next = add nuw nsw i64 %i, 1
  %i.more = icmp ult i64 %i.next, 4
  br i1 %i.more, label %outer, label %done

done:
  ret void
}
