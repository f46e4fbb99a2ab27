; A fold may refine poison to any pointer, whatever the function promises of its result.
define noalias ptr @src(ptr %p) {
  ret ptr poison
}

define noalias ptr @tgt(ptr %p) {
  ret ptr %p
}
