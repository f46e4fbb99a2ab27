; Reading an alloca whose lifetime is over only gives poison, and the select discards it on that path.
define i16 @src(i1 %early, i16 %v) {
entry:
  %a = alloca i16, align 2
  call void @llvm.lifetime.start.p0(ptr %a)
  store i16 %v, ptr %a, align 2
  br i1 %early, label %kill, label %read
kill:
  call void @llvm.lifetime.end.p0(ptr %a)
  br label %join
read:
  %x = load i16, ptr %a, align 2
  br label %join
join:
  %r = phi i16 [ 9, %kill ], [ %x, %read ]
  ret i16 %r
}
define i16 @tgt(i1 %early, i16 %v) {
entry:
  %a = alloca i16, align 2
  call void @llvm.lifetime.start.p0(ptr %a)
  store i16 %v, ptr %a, align 2
  br i1 %early, label %kill, label %join
kill:
  call void @llvm.lifetime.end.p0(ptr %a)
  br label %join
join:
  %x = load i16, ptr %a, align 2
  %r = select i1 %early, i16 9, i16 %x
  ret i16 %r
}
