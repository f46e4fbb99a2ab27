; A switch that can become a lookup table.
define i32 @f(i8 %x) {
entry:
  switch i8 %x, label %done [
    i8 0, label %zero
    i8 1, label %one
    i8 2, label %two
    i8 4, label %one
  ]

zero:
  br label %done

one:
  br label %done

two:
  br label %done

done:
  %r = phi i32 [ -1, %entry ], [ 31, %zero ], [ 28, %one ], [ 30, %two ]
  ret i32 %r
}
