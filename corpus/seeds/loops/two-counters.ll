; Two counters of different widths, either of which can end the loop.
define i32 @f(i8 %n, i32 %m, ptr %p) {
entry:
  %limit = and i32 %m, 31
  br label %loop

loop:
  %narrow = phi i8 [ 0, %entry ], [ %next.narrow, %latch ]
  %wide = phi i32 [ 0, %entry ], [ %next.wide, %latch ]
  %early = icmp eq i8 %narrow, %n
  br i1 %early, label %done, label %latch

latch:
  %to = getelementptr inbounds i16, ptr %p, i32 %wide
  store i16 3, ptr %to
  %next.narrow = add i8 %narrow, 1
  %next.wide = add nuw nsw i32 %wide, 1
  %more = icmp ult i32 %wide, %limit
  br i1 %more, label %loop, label %done

done:
  ret i32 %wide
}
