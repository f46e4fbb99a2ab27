; passes: early-cse
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: One maximum stands for another, though only its comparison has `samesign`
; witness: %p = m0, %x = 0, %y = -1 -> -1 vs poison
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define void @f(ptr %p, i8 %x, i8 %y) {
  %cmp = icmp samesign ugt i8 %y, %x
  %sel = select i1 %cmp, i8 %y, i8 %x
  %cmp2 = icmp uge i8 %x, %y
  %sel2 = select i1 %cmp2, i8 %x, i8 %y
  store i8 %sel, ptr %p, align 4
  store i8 %sel2, ptr %p, align 4
  ret void
}
