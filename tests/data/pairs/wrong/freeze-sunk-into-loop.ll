; Each execution of a freeze picks anew. With %x poison the source always returns 0; the target need not.
define i8 @src(i8 %x) {
entry:
  %f = freeze i8 %x
  br label %loop
loop:
  %again = phi i1 [ true, %entry ], [ false, %loop ]
  %acc = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = xor i8 %acc, %f
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %next
}
define i8 @tgt(i8 %x) {
entry:
  br label %loop
loop:
  %again = phi i1 [ true, %entry ], [ false, %loop ]
  %acc = phi i8 [ 0, %entry ], [ %next, %loop ]
  %f = freeze i8 %x
  %next = xor i8 %acc, %f
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %next
}
