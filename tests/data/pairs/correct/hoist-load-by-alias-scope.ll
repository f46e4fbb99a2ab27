; The scopes say that the stores never hit the loaded byte, and the body runs at least once, so the load can leave the loop.
define void @src(ptr %d, ptr %s, i2 noundef %last) {
entry:
  %n = zext i2 %last to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %v = load i8, ptr %s, align 1, !alias.scope !2
  %w = add i8 %v, 1
  %e = getelementptr inbounds i8, ptr %d, i64 %i
  store i8 %w, ptr %e, align 1, !noalias !2
  %next = add nuw i64 %i, 1
  %done = icmp eq i64 %i, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
define void @tgt(ptr %d, ptr %s, i2 noundef %last) {
  %n = zext i2 %last to i64
  %len = add nuw i64 %n, 1
  %v = load i8, ptr %s, align 1
  %w = add i8 %v, 1
  call void @llvm.memset.p0.i64(ptr %d, i8 %w, i64 %len, i1 false)
  ret void
}
!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}
