; dereferenceable allows the wide load but not the write-back. Input: an all-false mask with %p pointing at constant memory.
define void @src(ptr dereferenceable(4) %p, <4 x i8> noundef %v, <4 x i1> noundef %m) {
  call void @llvm.masked.store.v4i8.p0(<4 x i8> %v, ptr align 1 %p, <4 x i1> %m)
  ret void
}
define void @tgt(ptr dereferenceable(4) %p, <4 x i8> noundef %v, <4 x i1> noundef %m) {
  %old = load <4 x i8>, ptr %p, align 1
  %new = select <4 x i1> %m, <4 x i8> %v, <4 x i8> %old
  store <4 x i8> %new, ptr %p, align 1
  ret void
}
