; A sum that one path has already computed.
define i32 @f(ptr %p, i1 %c, i32 %x, i32 %y) {
entry:
  br i1 %c, label %then, label %done

then:
  %a = add i32 %x, %y
  store i32 %a, ptr %p
  br label %done

done:
  %r = add i32 %y, %x
  ret i32 %r
}
