; Stores to one place on both sides of a branch.
define void @f(ptr %p, i1 %c, i32 %x) {
entry:
  br i1 %c, label %then, label %else

then:
  %a = add i32 %x, 1
  store i32 %a, ptr %p
  br label %done

else:
  store i32 0, ptr %p
  br label %done

done:
  ret void
}
