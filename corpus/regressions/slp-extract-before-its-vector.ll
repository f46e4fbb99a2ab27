; passes: slp-vectorizer
; options: -slp-threshold=-99999
; kind: invalid-ir
; severity: crash
; live: 23.1.3
; what: A product that two comparisons of a logical reduction share is extracted before it is computed
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

@g = global [96 x i64] zeroinitializer

define i1 @f(float %x, float %y) {
  %gep = getelementptr double, ptr @g, i64 1
  %load = load float, ptr %gep, align 4
  %fmul = fmul float %load, %x
  %cmp = fcmp oge float 0.000000e+00, %fmul
  %load2 = load float, ptr @g, align 4
  %cmp2 = fcmp ueq float %load2, %y
  %cmp3 = fcmp ueq float %fmul, %fmul
  %sel = select i1 %cmp3, i1 false, i1 %cmp2
  %sel2 = select i1 %sel, i1 %cmp, i1 false
  ret i1 %sel2
}
