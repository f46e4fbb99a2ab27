; passes: loop-vectorize
; options: -mattr=+v
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: The step of a counter is multiplied by the lane's number with `nsw`, which only the sums had
; witness: %x = 0, %y = 2305843009213693956 -> false vs poison
target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
target triple = "riscv64-unknown-linux-gnu"

define i1 @f(i64 %x, i64 %y) {
entry:
  %add = add i64 %y, 4611686018427387912
  br label %bb1

bb1:
  %phi = phi i64 [ -4611686018427387912, %entry ], [ %add2, %bb1 ]
  %cmp = icmp eq i64 %phi, %x
  %add2 = add nsw i64 %phi, 2305843009213693956
  %cmp2 = icmp eq i64 %add2, %add
  br i1 %cmp2, label %bb2, label %bb1

bb2:
  ret i1 %cmp
}
