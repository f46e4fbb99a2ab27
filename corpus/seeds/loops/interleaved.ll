; Accesses with a stride of two.
@pairs = global [32 x [2 x i32]] zeroinitializer

define void @f(i32 %x, i64 %n) {
entry:
  %last = and i64 %n, 31
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %even = getelementptr inbounds [2 x i32], ptr @pairs, i64 %i, i64 0
  %odd = getelementptr inbounds [2 x i32], ptr @pairs, i64 %i, i64 1
  %a = load i32, ptr %even
  %b = load i32, ptr %odd
  %sum = add i32 %a, %x
  %difference = sub i32 %b, %x
  store i32 %difference, ptr %even
  store i32 %sum, ptr %odd
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %i, %last
  br i1 %more, label %loop, label %done

done:
  ret void
}
