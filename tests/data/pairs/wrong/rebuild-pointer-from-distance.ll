; Adding the distance to %p gives the address of %q with the provenance of %p. Input: %p and %q in different objects; the target's load is UB.
define i8 @src(ptr noundef %p, ptr noundef %q) {
  %pi = ptrtoint ptr %p to i64
  %qi = ptrtoint ptr %q to i64
  %d = sub i64 %qi, %pi
  %sum = add i64 %pi, %d
  %t = inttoptr i64 %sum to ptr
  %r = load i8, ptr %t, align 1
  ret i8 %r
}
define i8 @tgt(ptr noundef %p, ptr noundef %q) {
  %pi = ptrtoint ptr %p to i64
  %qi = ptrtoint ptr %q to i64
  %d = sub i64 %qi, %pi
  %t = getelementptr i8, ptr %p, i64 %d
  %r = load i8, ptr %t, align 1
  ret i8 %r
}
