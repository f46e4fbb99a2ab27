; Starting a lifetime again discards the contents. With %twice true and %x = 4 the target's second load is uninitialized.
define i32 @src(i32 noundef %x, i1 noundef %twice) {
entry:
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  br label %loop
loop:
  %go = phi i1 [ %twice, %entry ], [ false, %loop ]
  store i32 %x, ptr %a
  %v = load i32, ptr %a
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %a)
  br i1 %go, label %loop, label %exit
exit:
  ret i32 %v
}
define i32 @tgt(i32 noundef %x, i1 noundef %twice) {
entry:
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  store i32 %x, ptr %a
  br label %loop
loop:
  %go = phi i1 [ %twice, %entry ], [ false, %loop ]
  %v = load i32, ptr %a
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %a)
  br i1 %go, label %loop, label %exit
exit:
  ret i32 %v
}
