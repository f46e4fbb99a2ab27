; A call whose argument is known on one of the ways to it.
declare i8 @use(ptr, i8)

define i8 @f(ptr %p, i8 %x) {
entry:
  %is.null = icmp eq ptr %p, null
  br i1 %is.null, label %call, label %test

test:
  %is.one = icmp eq i8 %x, 1
  br i1 %is.one, label %call, label %done

call:
  %used = call i8 @use(ptr %p, i8 %x)
  ret i8 %used

done:
  ret i8 %x
}
