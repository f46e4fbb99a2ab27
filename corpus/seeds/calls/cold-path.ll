; A rare branch that does some work before a cold call.
declare void @complain(i32) cold

define i32 @f(i32 %x, i32 %y, ptr %p) {
entry:
  %is.bad = icmp slt i32 %x, 0
  br i1 %is.bad, label %bad, label %done

bad:
  %product = mul i32 %x, %y
  %code = xor i32 %product, 5
  store i32 %code, ptr %p
  call void @complain(i32 %code)
  br label %done

done:
  ret i32 %y
}
