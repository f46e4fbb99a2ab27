; An exit on an invariant condition, and a narrow index to widen.
define void @f(ptr %p, i32 %n, i32 %x) {
entry:
  %last = and i32 %n, 7
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %stop = icmp eq i32 %x, 0
  br i1 %stop, label %done, label %body

body:
  %index = sext i32 %i to i64
  %at = getelementptr inbounds i16, ptr %p, i64 %index
  %value = trunc i32 %i to i16
  store i16 %value, ptr %at
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %i, %last
  br i1 %more, label %loop, label %done

done:
  ret void
}
