; A matrix updated against the order of its rows, which interchanging the loops mends.
@matrix = global [4 x [32 x i32]] zeroinitializer

define void @f(i32 %x) {
entry:
  br label %outer

outer:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  br label %inner

inner:
  %j = phi i64 [ 0, %outer ], [ %j.next, %inner ]
  %cell = getelementptr inbounds [4 x [32 x i32]], ptr @matrix, i64 0, i64 %j, i64 %i
  %old = load i32, ptr %cell
  %new = add i32 %old, %x
  store i32 %new, ptr %cell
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
