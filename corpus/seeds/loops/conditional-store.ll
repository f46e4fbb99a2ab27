; A pointer that walks an array and clears its negative elements.
define void @f(ptr %p, i64 %n) {
entry:
  %last = and i64 %n, 15
  %end = getelementptr inbounds i8, ptr %p, i64 %last
  br label %loop

loop:
  %at = phi ptr [ %p, %entry ], [ %next, %latch ]
  %value = load i8, ptr %at
  %negative = icmp slt i8 %value, 0
  br i1 %negative, label %clear, label %latch

clear:
  store i8 0, ptr %at
  br label %latch

latch:
  %next = getelementptr inbounds i8, ptr %at, i64 1
  %more = icmp ne ptr %at, %end
  br i1 %more, label %loop, label %done

done:
  ret void
}
