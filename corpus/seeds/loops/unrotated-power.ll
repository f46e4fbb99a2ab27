; A loop that tests before its body.
define i32 @f(i32 %x, i32 %n) {
entry:
  %count = and i32 %n, 15
  br label %test

test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %power = phi i32 [ 1, %entry ], [ %product, %body ]
  %more = icmp slt i32 %i, %count
  br i1 %more, label %body, label %done

body:
  %product = mul i32 %power, %x
  %next = add nsw i32 %i, 1
  br label %test

done:
  ret i32 %power
}
