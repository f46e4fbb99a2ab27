; passes: loop-vectorize
; options: -mattr=+sve2,+dotprod
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: The flag that the main vector loop has set is lost on the way through the vector epilogue
; witness: %x = 32, %p = m0 -> true vs false
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

define i1 @f(i32 %x, ptr %p) {
entry:
  br label %bb1

bb1:
  %phi = phi i1 [ false, %entry ], [ %sel, %bb1 ]
  %phi2 = phi i32 [ 0, %entry ], [ %add, %bb1 ]
  %gep = getelementptr i64, ptr %p, i32 %phi2
  %load = load i32, ptr %gep, align 1
  %and = and i32 %load, 31
  %shl = shl nsw i32 1, %and
  %cmp = icmp ult i32 %shl, %load
  %sel = select i1 %cmp, i1 true, i1 %phi
  %add = add i32 %phi2, 1
  %cmp2 = icmp sge i32 %phi2, %x
  br i1 %cmp2, label %bb2, label %bb1

bb2:
  ret i1 %sel
}
