; codegen: -mtriple=aarch64-unknown-linux-gnu -O2
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: The loop that a 128-bit `cmpxchg` becomes changes the flags, which the scheduler keeps live across it
define i8 @f(i128 %x, i8 %y, ptr %p, i1 %z) {
entry:
  br i1 %z, label %bb2, label %bb1
bb1:
  br label %bb2
bb2:
  %phi = phi i8 [ %y, %bb1 ], [ 0, %entry ]
  %cmpxchg = cmpxchg ptr %p, i128 %x, i128 0 monotonic monotonic, align 16
  %load = load i8, ptr %p, align 1
  %add = add i8 %phi, %load
  ret i8 %add
}
