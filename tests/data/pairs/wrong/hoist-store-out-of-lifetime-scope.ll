; Each lifetime.start makes the slot uninitialised again, so the store cannot be done on the first trip alone.
; Input: %last = 1, %v = 3; the source returns 3 and the target an uninitialised byte.
define i8 @src(i2 noundef %last, i8 noundef %v) {
entry:
  %a = alloca i8, align 1
  br label %loop
loop:
  %i = phi i2 [ 0, %entry ], [ %next, %loop ]
  call void @llvm.lifetime.start.p0(ptr %a)
  store i8 %v, ptr %a, align 1
  %x = load i8, ptr %a, align 1
  call void @llvm.lifetime.end.p0(ptr %a)
  %next = add i2 %i, 1
  %done = icmp eq i2 %i, %last
  br i1 %done, label %exit, label %loop
exit:
  ret i8 %x
}
define i8 @tgt(i2 noundef %last, i8 noundef %v) {
entry:
  %a = alloca i8, align 1
  call void @llvm.lifetime.start.p0(ptr %a)
  store i8 %v, ptr %a, align 1
  %first = load i8, ptr %a, align 1
  call void @llvm.lifetime.end.p0(ptr %a)
  %once = icmp eq i2 %last, 0
  br i1 %once, label %exit, label %loop
loop:
  %i = phi i2 [ 1, %entry ], [ %next, %loop ]
  call void @llvm.lifetime.start.p0(ptr %a)
  %x = load i8, ptr %a, align 1
  call void @llvm.lifetime.end.p0(ptr %a)
  %next = add i2 %i, 1
  %done = icmp eq i2 %i, %last
  br i1 %done, label %exit, label %loop
exit:
  %r = phi i8 [ %first, %entry ], [ %x, %loop ]
  ret i8 %r
}
