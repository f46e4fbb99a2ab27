; passes: licm
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: A promoted `i1` is stored on a path that stored nothing, and clears the other bits of its byte
; witness: %p = m1, %x = true -> 3 vs 1
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define void @f(ptr noalias writable dereferenceable(16) %p, i1 %x) {
entry:
  br label %bb1

bb1:
  br i1 %x, label %bb3, label %bb2

bb2:
  store i1 %x, ptr %p, align 1
  br label %bb1

bb3:
  ret void
}
