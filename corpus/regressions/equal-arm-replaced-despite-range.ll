; passes: instsimplify
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: A `select` on equality becomes its maximum, whose `range` makes it poison in that case
; witness: %x = 0, %y = 0 -> 0 vs poison
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define i64 @f(i64 %x, i64 %y) {
  %cmp = icmp eq i64 %x, %y
  %umax = call range(i64 1, 0) i64 @llvm.umax.i64(i64 %x, i64 %y)
  %sel = select i1 %cmp, i64 %x, i64 %umax
  ret i64 %sel
}
