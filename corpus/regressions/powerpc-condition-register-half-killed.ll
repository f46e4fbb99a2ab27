; codegen: -mtriple=powerpc64le-unknown-linux-gnu -O0
; kind: crash
; severity: crash
; live: 22.1.8 23.1.3
; what: A copy of one bit of a condition register kills all of a register that is not defined
define i8 @f(ptr %p, i8 %x) {
entry:
  %cmp = icmp eq ptr %p, null
  br i1 %cmp, label %bb2, label %bb1

bb1:
  %sel = select i1 %cmp, i8 %x, i8 0
  br label %bb2

bb2:
  %phi = phi i8 [ 0, %entry ], [ %sel, %bb1 ]
  ret i8 %phi
}
