; Operations that a dominating range makes simpler.
define i32 @f(i32 %x) {
entry:
  %small = icmp ult i32 %x, 100
  br i1 %small, label %inside, label %outside

inside:
  %sum = add i32 %x, 20
  %quotient = sdiv i32 %sum, 7
  %r = call i32 @llvm.smin.i32(i32 %quotient, i32 50)
  ret i32 %r

outside:
  ret i32 -1
}
