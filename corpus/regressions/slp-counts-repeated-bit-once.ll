; passes: slp-vectorizer
; options: -slp-threshold=-10
; kind: miscompile
; severity: wrong-value
; live: 23.1.3
; what: An `i1` that a sum has twice is multiplied by 1, not by 0
; witness: %x = 0.0, %y = 0.0, %z = 0.0, %w = 0.0 -> true vs false
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define i1 @f(float %x, float %y, float %z, float %w) {
  %cmp = fcmp uge float %z, %w
  %cmp2 = fcmp uge float %w, %x
  %add = add i1 %cmp, %cmp2
  %cmp3 = fcmp uge float %y, %z
  %add2 = add i1 %cmp3, %add
  %add3 = add i1 %add2, %cmp3
  %cmp4 = fcmp ord float %x, %y
  %add4 = add i1 %add3, %cmp4
  ret i1 %add4
}
