; passes: loop-vectorize
; options: -mattr=+sve2,+dotprod
; kind: miscompile
; severity: poison
; live: 23.1.3
; what: The vector epilogue compares a selected value with a start value that may be poison
; witness: %0 = 413, %1 = poison, %2 = m0 -> 413 vs poison
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

define i64 @f(i64 %0, i64 %1, ptr %2) {
  br label %4

4:
  %5 = phi i64 [ %1, %3 ], [ %11, %4 ]
  %6 = phi i64 [ 0, %3 ], [ %12, %4 ]
  %7 = getelementptr float, ptr %2, i64 %6
  %8 = load float, ptr %7, align 1
  %9 = fmul float %8, %8
  %10 = fcmp ogt float %9, 0.000000e+00
  %11 = select i1 %10, i64 %0, i64 %5
  %12 = add nsw i64 %6, 1
  %13 = icmp ugt i64 %12, %0
  br i1 %13, label %14, label %4

14:
  ret i64 %11
}
