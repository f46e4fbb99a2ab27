; A sum over a matrix, carried through both loops.
@matrix = global [4 x [32 x i32]] zeroinitializer

define i32 @f(i32 %x) {
entry:
  br label %outer

outer:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  %total = phi i32 [ %x, %entry ], [ %out, %latch ]
  br label %inner

inner:
  %j = phi i64 [ 0, %outer ], [ %j.next, %inner ]
  %sum = phi i32 [ %total, %outer ], [ %new, %inner ]
  %cell = getelementptr inbounds [4 x [32 x i32]], ptr @matrix, i64 0, i64 %j, i64 %i
  %value = load i32, ptr %cell
  %new = add i32 %sum, %value
  %j.next = add nuw nsw i64 %j, 1
  %j.more = icmp ne i64 %j.next, 4
  br i1 %j.more, label %inner, label %latch

latch:
  %out = phi i32 [ %new, %inner ]
  %i.next = add nuw nsw i64 %i, 1
  %i.more = icmp ne i64 %i.next, 4
  br i1 %i.more, label %outer, label %done

done:
  %result = phi i32 [ %out, %latch ]
  ret i32 %result
}
