; An invariant product, and a location to keep in a register.
define void @f(ptr %p, i32 %x, i32 %y, i64 %n) {
entry:
  %last = and i64 %n, 15
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %product = mul i32 %x, %y
  %old = load i32, ptr %p
  %doubled = shl i32 %old, 1
  %new = xor i32 %doubled, %product
  store i32 %new, ptr %p
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %i, %last
  br i1 %more, label %loop, label %done

done:
  ret void
}
