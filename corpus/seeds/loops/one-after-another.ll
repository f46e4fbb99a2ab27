; Two loops of one length, the second reading what the first wrote.
@first = global [8 x i16] zeroinitializer
@second = global [8 x i16] zeroinitializer

define void @f(i16 %x) {
entry:
  br label %fill

fill:
  %i = phi i64 [ 0, %entry ], [ %i.next, %fill ]
  %to = getelementptr inbounds i16, ptr @first, i64 %i
  store i16 %x, ptr %to
  %i.next = add nuw nsw i64 %i, 1
  %i.more = icmp ne i64 %i.next, 6
  br i1 %i.more, label %fill, label %between

between:
  br label %copy

copy:
  %j = phi i64 [ 0, %between ], [ %j.next, %copy ]
  %from = getelementptr inbounds i16, ptr @first, i64 %j
  %value = load i16, ptr %from
  %place = getelementptr inbounds i16, ptr @second, i64 %j
  store i16 %value, ptr %place
  %j.next = add nuw nsw i64 %j, 1
  %j.more = icmp ne i64 %j.next, 6
  br i1 %j.more, label %copy, label %done

done:
  ret void
}
