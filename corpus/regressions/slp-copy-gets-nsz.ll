; passes: slp-vectorizer
; options: -slp-threshold=-100 -mcpu=x86-64-v3
; kind: miscompile
; severity: fine-print
; live: 23.1.3
; what: A lane that is only copied is multiplied by 1.0 with its neighbour's `nsz`
; witness: %x = 0.0, %p = m0+28, %q = m1 -> 0 vs -128
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define void @f(float %x, ptr %p, ptr %q) {
  %fmul = fmul nsz float %x, 0.000000e+00
  %fmul2 = fmul float %fmul, 0.000000e+00
  store float %fmul2, ptr %q, align 4
  %fmul3 = fmul float %x, 0.000000e+00
  store float %fmul3, ptr %p, align 4
  ret void
}
