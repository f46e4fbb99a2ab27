; Similar work on both sides of a branch.
define i32 @f(i32 %x, i32 %y) {
entry:
  %less = icmp slt i32 %x, %y
  br i1 %less, label %then, label %else

then:
  %a = mul i32 %x, 3
  br label %done

else:
  %b = mul i32 %y, 3
  br label %done

done:
  %r = phi i32 [ %a, %then ], [ %b, %else ]
  ret i32 %r
}
