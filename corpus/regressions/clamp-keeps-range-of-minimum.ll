; passes: instcombine
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: The `select` of a clamp goes, and the minimum under it keeps its `range`
; witness: %x = 0 -> 15 vs poison
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define i32 @f(i32 %x) {
  %cmp = icmp ule i32 %x, 15
  %umin = call range(i32 -2147483648, 0) i32 @llvm.umin.i32(i32 %x, i32 30)
  %sel = select i1 %cmp, i32 15, i32 %umin
  ret i32 %sel
}
