; An assumption that decides later bits.
define i32 @f(i32 noundef %x) {
  %even = shl i32 %x, 1
  %different = icmp ne i32 %even, 2468
  call void @llvm.assume(i1 %different)
  %same = icmp eq i32 %even, 2468
  %r = select i1 %same, i32 0, i32 %x
  ret i32 %r
}
