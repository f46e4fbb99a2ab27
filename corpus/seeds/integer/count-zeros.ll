; A guarded count of trailing zeros, and a logarithm.
define i32 @f(i32 %x, i32 %y) {
  %count = call i32 @llvm.cttz.i32(i32 %x, i1 true)
  %zero = icmp eq i32 %x, 0
  %trailing = select i1 %zero, i32 32, i32 %count
  %leading = call i32 @llvm.ctlz.i32(i32 %y, i1 false)
  %log = xor i32 %leading, 31
  %r = add i32 %trailing, %log
  ret i32 %r
}
