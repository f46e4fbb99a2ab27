; The source has already made the false promise that the target repeats.
define ptr @src(ptr %p) {
  %r = call noalias ptr @llvm.launder.invariant.group.p0(ptr %p)
  ret ptr %r
}

define noalias ptr @tgt(ptr %p) {
  %r = call noalias ptr @llvm.launder.invariant.group.p0(ptr %p)
  ret ptr %r
}
