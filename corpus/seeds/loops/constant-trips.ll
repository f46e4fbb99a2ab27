; Four rounds of a hash, to unroll fully.
define i32 @f(i32 %x) {
entry:
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %hash = phi i32 [ %x, %entry ], [ %mixed, %loop ]
  %product = mul i32 %hash, 33
  %mixed = xor i32 %product, %i
  %next = add i32 %i, 1
  %last = icmp eq i32 %next, 4
  br i1 %last, label %done, label %loop

done:
  ret i32 %mixed
}
