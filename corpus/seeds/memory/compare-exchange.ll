; A compare-and-exchange whose result is selected.
define i32 @f(ptr %p, i32 noundef %expected, i32 %new) {
  %pair = cmpxchg ptr %p, i32 %expected, i32 %new seq_cst seq_cst
  %old = extractvalue { i32, i1 } %pair, 0
  %swapped = extractvalue { i32, i1 } %pair, 1
  %r = select i1 %swapped, i32 %expected, i32 %old
  ret i32 %r
}
