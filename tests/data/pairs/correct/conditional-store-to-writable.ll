; The pointer is writable and noalias, so writing the old value back on the idle path is harmless.
define void @src(ptr noalias writable align 4 dereferenceable(4) %p, i32 %x) {
entry:
  %c = icmp sgt i32 %x, 3
  br i1 %c, label %set, label %done
set:
  store i32 %x, ptr %p
  br label %done
done:
  ret void
}
define void @tgt(ptr noalias writable align 4 dereferenceable(4) %p, i32 %x) {
  %new = alloca i32
  store i32 %x, ptr %new
  %c = icmp sgt i32 %x, 3
  %from = select i1 %c, ptr %new, ptr %p
  call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %from, i64 4, i1 false)
  ret void
}
