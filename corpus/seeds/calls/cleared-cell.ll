; A heap block that is filled with zeros at once, and its size asked through a phi.
declare noalias ptr @malloc(i64)

define i64 @f(i1 %c, ptr %out) {
entry:
  %small = call ptr @malloc(i64 24)
  call void @llvm.memset.p0.i64(ptr %small, i8 0, i64 24, i1 false)
  br i1 %c, label %grow, label %done

grow:
  %large = call ptr @malloc(i64 40)
  br label %done

done:
  %block = phi ptr [ %small, %entry ], [ %large, %grow ]
  store ptr %block, ptr %out
  %size = call i64 @llvm.objectsize.i64.p0(ptr %block, i1 false, i1 true, i1 true)
  %enough = icmp uge i64 %size, 16
  %r = zext i1 %enough to i64
  ret i64 %r
}
