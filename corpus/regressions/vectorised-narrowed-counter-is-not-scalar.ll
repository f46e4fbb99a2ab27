; passes: loop-vectorize
; options: -force-vector-width=2 -force-vector-interleave=2
; kind: crash
; severity: crash
; live: 22.1.8
; needs: assertions
; assertion: must be a single-scalar at this point
; what: A counter that is both an index and a narrowed operand has no vector form where one is asked for
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define void @f(i8 %x, ptr %p, ptr %q) {
entry:
  br label %bb1

bb1:
  %phi = phi i8 [ %x, %entry ], [ %add, %bb1 ]
  %zext = zext i8 %phi to i32
  %gep = getelementptr i32, ptr %p, i32 %zext
  %zext2 = zext i32 %zext to i64
  %load = load i16, ptr %gep, align 1
  %trunc = trunc i64 %zext2 to i16
  %xor = xor i16 %trunc, %load
  store i16 %xor, ptr %q, align 1
  %add = add i8 %phi, 1
  %cmp = icmp ult i8 %phi, -1
  br i1 %cmp, label %bb1, label %bb2

bb2:
  ret void
}
