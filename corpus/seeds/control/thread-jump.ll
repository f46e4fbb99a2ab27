; A branch that one predecessor has already decided.
define i32 @f(ptr %p, i1 %c, i32 %x) {
entry:
  br i1 %c, label %write, label %test

write:
  store i32 %x, ptr %p
  br label %test

test:
  %state = phi i32 [ 1, %write ], [ %x, %entry ]
  %positive = icmp sgt i32 %state, 0
  br i1 %positive, label %read, label %done

read:
  %r = load i32, ptr %p
  ret i32 %r

done:
  ret i32 %state
}
