; Extensions that can sink below a phi.
define i1 @f(i1 %c, i8 %x, i8 %y) {
entry:
  br i1 %c, label %then, label %else

then:
  %a = zext i8 %x to i32
  br label %done

else:
  %b = zext i8 %y to i32
  br label %done

done:
  %wide = phi i32 [ %a, %then ], [ %b, %else ]
  %limit = phi i32 [ 10, %then ], [ 300, %else ]
  %r = icmp ult i32 %wide, %limit
  ret i1 %r
}
