; A stack slot may be aligned better than it asks to be.
define i1 @src() {
  %slot = alloca [4 x i16], align 2
  %masked = call ptr @llvm.ptrmask.p0.i64(ptr %slot, i64 -4)
  %same = icmp eq ptr %masked, %slot
  ret i1 %same
}
define i1 @tgt() {
  ret i1 true
}
