; Two adjacent integers updated in place.
define void @f(ptr %p) {
  %p1 = getelementptr inbounds i64, ptr %p, i64 1
  %a = load i64, ptr %p, align 8
  %b = load i64, ptr %p1, align 8
  %sa = lshr i64 %a, 3
  %sb = lshr i64 %b, 3
  %ra = xor i64 %sa, 5
  %rb = xor i64 %sb, 9
  store i64 %ra, ptr %p, align 8
  store i64 %rb, ptr %p1, align 8
  ret void
}
