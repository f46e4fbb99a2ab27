; A population count that clears one bit a turn.
define i32 @f(i32 %x) {
entry:
  %zero = icmp eq i32 %x, 0
  br i1 %zero, label %done, label %loop

loop:
  %bits = phi i32 [ %x, %entry ], [ %rest, %loop ]
  %count = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %count, 1
  %less = add i32 %bits, -1
  %rest = and i32 %bits, %less
  %more = icmp ne i32 %rest, 0
  br i1 %more, label %loop, label %done

done:
  %r = phi i32 [ 0, %entry ], [ %next, %loop ]
  ret i32 %r
}
