; passes: gvn-hoist
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: Two equal products are hoisted as the one whose operand has `nneg`
; witness: %p = m0, %x = true, %y = 0.0 -> 0 vs poison
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define float @f(ptr %p, i1 %x, float %y) {
entry:
  %uitofp = uitofp nneg i1 %x to float
  %uitofp2 = uitofp i1 %x to float
  br i1 %x, label %bb1, label %bb2

bb1:
  %fmul = fmul float %uitofp2, 0x7FF0000000000000
  br label %bb2

bb2:
  %phi = phi float [ %y, %entry ], [ %fmul, %bb1 ]
  %bitcast = bitcast float %phi to i32
  store i32 %bitcast, ptr %p, align 4
  %fmul2 = fmul float %uitofp, 0x7FF0000000000000
  ret float %fmul2
}
