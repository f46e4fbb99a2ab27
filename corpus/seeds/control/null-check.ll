; A load behind a test for null, and a second test.
define i32 @f(ptr %p) {
entry:
  %null = icmp eq ptr %p, null
  br i1 %null, label %done, label %read

read:
  %value = load i32, ptr %p
  %valid = icmp ne ptr %p, null
  %chosen = select i1 %valid, i32 %value, i32 7
  br label %done

done:
  %r = phi i32 [ 0, %entry ], [ %chosen, %read ]
  ret i32 %r
}
