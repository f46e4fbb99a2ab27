; passes: loop-vectorize
; options: -mcpu=x86-64-v3
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: A strided load reads the gap after its last element, since the scalar epilogue only runs the exit test
; witness: %p = m0, %q = m1, %x = 32 -> void vs undefined behaviour: access out of bounds
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define void @f(ptr %p, ptr %q, i8 %x) {
entry:
  br label %bb1

bb1:
  %phi = phi ptr [ %p, %entry ], [ %gep, %bb2 ]
  %phi2 = phi i8 [ 0, %entry ], [ %add, %bb2 ]
  %cmp = icmp sge i8 %phi2, %x
  br i1 %cmp, label %bb3, label %bb2

bb2:
  %gep = getelementptr i8, ptr %phi, i64 12
  %load = load i16, ptr %phi, align 1
  store i16 %load, ptr %q, align 1
  %add = add i8 %phi2, 1
  br label %bb1

bb3:
  ret void
}
