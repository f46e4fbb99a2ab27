; passes: unify-loop-exits
; kind: crash
; severity: crash
; live: 22.1.8
; needs: assertions
; assertion: Cannot call front() on empty SetVector!
; what: The exits of a loop that has none are unified
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define float @f() {
entry:
  br label %bb1

bb1:
  br label %bb1
}
