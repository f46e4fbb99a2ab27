; passes: slp-vectorizer
; options: -slp-threshold=-10
; kind: hang
; severity: crash
; live: 22.1.8
; what: Two stored shifts of a constant, one of them by 0, keep the pass running for ever
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define void @f(ptr %p) {
  %lshr = lshr i8 0, 0
  %lshr2 = lshr i8 0, 1
  %zext = zext i8 %lshr to i64
  %zext2 = zext i8 %lshr2 to i64
  %gep = getelementptr i64, ptr %p, i64 1
  store i64 %zext, ptr %p, align 4
  store i64 %zext2, ptr %gep, align 4
  ret void
}
