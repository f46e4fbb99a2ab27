; passes: slp-vectorizer
; options: -slp-threshold=-99999
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: A sign-extended operand of `uitofp` is narrowed to 32 bits, which changes its unsigned value
; witness: %x = 0, %y = -1 -> 1.8446744e19 vs 4294967300.0
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define float @f(i8 %x, i8 %y) {
  %sext = sext i8 %y to i64
  %uitofp = uitofp i64 %sext to float
  %sext2 = sext i8 %x to i64
  %uitofp2 = uitofp i64 %sext2 to float
  %fadd = fadd float %uitofp2, %uitofp
  ret float %fadd
}
