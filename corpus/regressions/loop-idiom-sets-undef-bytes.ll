; passes: loop-idiom
; kind: miscompile
; severity: fine-print
; live: 22.1.8 23.1.3
; what: Stores of poison and of zero become one `memset` of `undef`
; witness: %p = m0 -> 0 vs undef
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define void @f(ptr %p) {
entry:
  br label %bb1

bb1:
  %phi = phi i8 [ 0, %entry ], [ %add, %bb1 ]
  %mul = mul i8 %phi, 4
  %gep = getelementptr double, ptr %p, i8 %mul
  %gep2 = getelementptr double, ptr %gep, i64 2
  %gep3 = getelementptr double, ptr %gep, i64 3
  %gep4 = getelementptr double, ptr %gep, i64 4
  %gep5 = getelementptr double, ptr %gep, i64 5
  store double poison, ptr %gep2, align 1
  store double 0.000000e+00, ptr %gep3, align 1
  store double 0.000000e+00, ptr %gep4, align 1
  store double 0.000000e+00, ptr %gep5, align 1
  %add = add i8 %phi, 1
  %cmp = icmp eq i8 %add, 2
  br i1 %cmp, label %bb2, label %bb1

bb2:
  ret void
}
