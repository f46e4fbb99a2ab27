; passes: licm
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: An `assume` is hoisted out of a loop that may go round for ever without reaching it
; witness: %x = -1, %y = 0, %z = true -> does not return vs undefined behaviour: a noundef value is poison or undef
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define i1 @f(i8 %x, i8 %y, i1 %z) {
entry:
  switch i8 %y, label %bb1 [
  ]

bb1:
  %phi = phi i8 [ 0, %entry ], [ %phi, %bb1 ], [ %add, %bb2 ], [ %add, %bb2 ]
  br i1 %z, label %bb1, label %bb2

bb2:
  %cmp = icmp samesign sge i8 %x, 0
  call void @llvm.assume(i1 %cmp)
  %add = add i8 %phi, 0
  %cmp2 = icmp slt i8 %add, 0
  br i1 %cmp2, label %bb1, label %bb1
}
