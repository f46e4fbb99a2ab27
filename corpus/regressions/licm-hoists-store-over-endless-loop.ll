; passes: licm
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: A store is hoisted over an inner loop that may never end
; witness: %p = null, %x = true -> does not return vs undefined behaviour: access through a pointer to no object
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define void @f(ptr %p, i1 %x) {
entry:
  br label %bb1

bb1:
  br label %bb2

bb2:
  br i1 %x, label %bb2, label %bb3

bb3:
  store float 0.000000e+00, ptr %p, align 1
  br label %bb1
}
