; A weak exchange may fail spuriously but never has to, so the strong one has a subset of its behaviors.
define { i32, i1 } @src(ptr %p, i32 noundef %old, i32 noundef %new) {
  %r = cmpxchg weak ptr %p, i32 %old, i32 %new acq_rel acquire, align 4
  ret { i32, i1 } %r
}
define { i32, i1 } @tgt(ptr %p, i32 noundef %old, i32 noundef %new) {
  %r = cmpxchg ptr %p, i32 %old, i32 %new acq_rel acquire, align 4
  ret { i32, i1 } %r
}
