; A division that must stay behind its test.
define i32 @f(i32 %x, i32 %y) {
entry:
  %zero = icmp eq i32 %y, 0
  br i1 %zero, label %done, label %divide

divide:
  %quotient = udiv i32 %x, %y
  br label %done

done:
  %r = phi i32 [ 0, %entry ], [ %quotient, %divide ]
  ret i32 %r
}
