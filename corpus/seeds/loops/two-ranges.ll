; A loop that does one thing below a bound and another from there on.
@cells = global [16 x i8] zeroinitializer

define void @f(i8 %x, i8 %y) {
entry:
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %cell = getelementptr inbounds i8, ptr @cells, i64 %i
  %is.low = icmp slt i64 %i, 5
  br i1 %is.low, label %low, label %high

low:
  store i8 %x, ptr %cell
  br label %latch

high:
  store i8 %y, ptr %cell
  br label %latch

latch:
  %next = add nuw nsw i64 %i, 1
  %more = icmp slt i64 %next, 10
  br i1 %more, label %loop, label %done

done:
  ret void
}
