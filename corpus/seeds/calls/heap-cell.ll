; An allocation that never escapes.
declare noalias ptr @malloc(i64)
declare void @free(ptr)

define i32 @f(i32 %x) {
entry:
  %cell = call ptr @malloc(i64 8)
  %failed = icmp eq ptr %cell, null
  br i1 %failed, label %done, label %use

use:
  call void @llvm.memset.p0.i64(ptr %cell, i8 0, i64 8, i1 false)
  store i32 %x, ptr %cell
  %value = load i32, ptr %cell
  call void @free(ptr %cell)
  br label %done

done:
  %r = phi i32 [ %x, %entry ], [ %value, %use ]
  ret i32 %r
}
