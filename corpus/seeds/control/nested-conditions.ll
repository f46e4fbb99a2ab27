; Two tests in a row that lead to one place.
define void @f(i8 %x, i8 %y, ptr %p) {
entry:
  %first = icmp sgt i8 %x, 0
  br i1 %first, label %test, label %done

test:
  %second = icmp ne i8 %x, %y
  br i1 %second, label %act, label %done

act:
  store i8 %y, ptr %p
  br label %done

done:
  ret void
}
