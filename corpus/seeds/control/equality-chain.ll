; Equality tests that can become a switch.
define i32 @f(i32 %x, i32 %y) {
entry:
  %space = icmp eq i32 %x, 32
  %tab = icmp eq i32 %x, 9
  %blank = or i1 %space, %tab
  br i1 %blank, label %done, label %next

next:
  %newline = icmp eq i32 %x, 10
  br i1 %newline, label %line, label %done

line:
  %count = add i32 %y, 1
  br label %done

done:
  %r = phi i32 [ 0, %entry ], [ %y, %next ], [ %count, %line ]
  ret i32 %r
}
