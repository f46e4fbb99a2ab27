; A loop that ends when a sum of its counters passes a bound.
define i16 @f(i16 %x) {
entry:
  br label %loop

loop:
  %step = phi i16 [ 1, %entry ], [ %next.step, %loop ]
  %square = phi i16 [ 0, %entry ], [ %next.square, %loop ]
  %next.square = add i16 %square, %step
  %next.step = add i16 %step, 2
  %more = icmp ult i16 %next.square, 900
  br i1 %more, label %loop, label %done

done:
  %r = add i16 %next.step, %x
  ret i16 %r
}
