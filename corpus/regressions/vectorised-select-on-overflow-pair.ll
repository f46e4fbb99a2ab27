; passes: loop-vectorize
; options: -vectorizer-maximize-bandwidth -vectorizer-min-trip-count=2 -mcpu=x86-64-v4
; kind: invalid-ir
; severity: crash
; live: 23.1.3
; what: An invariant condition that is extracted from `with.overflow` is replaced by the whole pair
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define void @f(float %x, float %y, i1 %z, ptr %p) {
entry:
  br label %bb1

bb1:
  %phi = phi i8 [ 0, %entry ], [ %add, %bb1 ]
  %overflow = call { i1, i1 } @llvm.ssub.with.overflow.i1(i1 %z, i1 %z)
  %extract = extractvalue { i1, i1 } %overflow, 0
  %gep = getelementptr i16, ptr %p, i8 %phi
  %sel = select i1 %extract, float %y, float %x
  %fptoui = fptoui float %sel to i16
  store i16 %fptoui, ptr %gep, align 2
  %add = add i8 %phi, 1
  %cmp = icmp ne i8 %add, 2
  br i1 %cmp, label %bb1, label %bb2

bb2:
  ret void
}
