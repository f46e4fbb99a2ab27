; A matrix filled column by column.
@matrix = global [4 x [4 x i16]] zeroinitializer

define void @f(i16 %x) {
entry:
  br label %outer

outer:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  br label %inner

inner:
  %j = phi i64 [ 0, %outer ], [ %j.next, %inner ]
  %cell = getelementptr inbounds [4 x [4 x i16]], ptr @matrix, i64 0, i64 %j, i64 %i
  %row = trunc i64 %j to i16
  %value = add i16 %row, %x
  store i16 %value, ptr %cell
  %j.next = add nuw nsw i64 %j, 1
  %j.more = icmp ne i64 %j.next, 4
  br i1 %j.more, label %inner, label %latch

latch:
  %i.next = add nuw nsw i64 %i, 1
  %i.more = icmp ne i64 %i.next, 4
  br i1 %i.more, label %outer, label %done

done:
  ret void
}
