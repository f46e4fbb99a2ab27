; passes: slp-vectorizer
; options: -slp-threshold=-99999
; kind: miscompile
; severity: poison
; live: 23.1.3
; what: The `undef` operand of one lane of mixed operations is gathered as poison
; witness: %x = false -> true vs poison
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define i1 @f(i1 %x) {
entry:
  br label %bb1

bb1:
  %phi = phi i8 [ 0, %entry ], [ 0, %bb1 ]
  %phi2 = phi i8 [ 0, %entry ], [ %phi, %bb1 ]
  br i1 %x, label %bb1, label %bb2

bb2:
  %and = and i8 0, undef
  %mul = mul i8 0, %phi2
  %cmp = icmp sge i8 %and, %mul
  ret i1 %cmp
}
