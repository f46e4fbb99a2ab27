; A comparison implied by two earlier ones.
define i1 @f(i32 %x, i32 %y, i32 %z) {
entry:
  %xy = icmp ult i32 %x, %y
  %yz = icmp ule i32 %y, %z
  %ordered = and i1 %xy, %yz
  br i1 %ordered, label %then, label %else

then:
  %next = add nuw i32 %x, 1
  %r = icmp ule i32 %next, %z
  ret i1 %r

else:
  ret i1 false
}
