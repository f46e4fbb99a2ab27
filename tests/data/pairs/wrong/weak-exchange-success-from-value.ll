; A weak cmpxchg can fail while the values match. Input: *%p = %old = 0, %new = 1 and a spurious failure; the target reports true with nothing stored.
define i1 @src(ptr %p, i32 noundef %old, i32 noundef %new) {
  %pair = cmpxchg weak ptr %p, i32 %old, i32 %new seq_cst seq_cst, align 4
  %ok = extractvalue { i32, i1 } %pair, 1
  ret i1 %ok
}
define i1 @tgt(ptr %p, i32 noundef %old, i32 noundef %new) {
  %pair = cmpxchg weak ptr %p, i32 %old, i32 %new seq_cst seq_cst, align 4
  %seen = extractvalue { i32, i1 } %pair, 0
  %ok = icmp eq i32 %seen, %old
  ret i1 %ok
}
