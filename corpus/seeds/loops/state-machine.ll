; A switch on a state that each case sets.
define i32 @f(i32 %x) {
entry:
  br label %loop

loop:
  %state = phi i8 [ 0, %entry ], [ 1, %start ], [ 2, %middle ]
  %value = phi i32 [ %x, %entry ], [ %a, %start ], [ %b, %middle ]
  switch i8 %state, label %done [
    i8 0, label %start
    i8 1, label %middle
  ]

start:
  %a = add i32 %value, 11
  br label %loop

middle:
  %b = mul i32 %value, %x
  br label %loop

done:
  ret i32 %value
}
