; passes: speculative-execution
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: A call is moved above its branch with `noundef` on its argument
; witness: %x = false, %y = <0, poison> -> void vs undefined behaviour: a noundef value is poison or undef
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define void @f(i1 %x, <2 x i8> %y) {
entry:
  br i1 %x, label %bb1, label %bb2

bb1:
  %umax = call i8 @llvm.vector.reduce.umax.v2i8(<2 x i8> noundef %y)
  %call = call <2 x i8> @callee(i8 %umax)
  br label %bb2

bb2:
  ret void
}

declare <2 x i8> @callee(i8)
