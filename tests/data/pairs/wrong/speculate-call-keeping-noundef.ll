; A speculated call has to lose noundef. Input: %s = 40 makes the shift poison, so the target is UB where the source returns 0.
define i32 @src(i32 noundef %x, i32 noundef %s) {
entry:
  %v = shl i32 %x, %s
  %ok = icmp ult i32 %s, 32
  br i1 %ok, label %count, label %exit
count:
  %n = call i32 @llvm.ctpop.i32(i32 noundef %v)
  br label %exit
exit:
  %r = phi i32 [ %n, %count ], [ 0, %entry ]
  ret i32 %r
}
define i32 @tgt(i32 noundef %x, i32 noundef %s) {
  %v = shl i32 %x, %s
  %ok = icmp ult i32 %s, 32
  %n = call i32 @llvm.ctpop.i32(i32 noundef %v)
  %r = select i1 %ok, i32 %n, i32 0
  ret i32 %r
}
