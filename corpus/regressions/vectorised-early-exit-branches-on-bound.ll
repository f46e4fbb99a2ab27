; passes: loop-vectorize
; options: -force-vector-width=4 -force-vector-interleave=1 -enable-interleaved-mem-accesses -enable-masked-interleaved-mem-accesses
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: The bound of a loop is branched on up front, though an early exit would leave before reading it
; witness: %x = poison, %y = false -> void vs undefined behaviour: branch on poison or undef
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define void @f(i8 %x, i1 %y) {
entry:
  br label %bb1

bb1:
  %phi = phi i8 [ 0, %entry ], [ %add, %bb2 ]
  br i1 %y, label %bb2, label %bb3

bb2:
  %add = add i8 %phi, 1
  %cmp = icmp ult i8 %add, %x
  br i1 %cmp, label %bb1, label %bb3

bb3:
  ret void
}
