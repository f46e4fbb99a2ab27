; A sum with its overflow bit.
define i32 @f(i32 %x) {
  %a = add nsw i32 %x, 5
  %pair = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %a, i32 9)
  %sum = extractvalue { i32, i1 } %pair, 0
  %overflow = extractvalue { i32, i1 } %pair, 1
  %r = select i1 %overflow, i32 2147483647, i32 %sum
  ret i32 %r
}
