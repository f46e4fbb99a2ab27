; passes: loop-reduce
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: A sum in the first round is rewritten in terms of a step that may be poison and is never added
; witness: %x = poison, %p = m0 -> 0 vs poison
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define i8 @f(i8 %x, ptr %p) {
entry:
  br label %bb1

bb1:
  %phi = phi i8 [ 0, %entry ], [ %add2, %bb1 ]
  %load = load i8, ptr %p, align 1
  %add = add i8 %phi, %load
  %add2 = add i8 %phi, %x
  br i1 true, label %bb2, label %bb1

bb2:
  ret i8 %add
}
