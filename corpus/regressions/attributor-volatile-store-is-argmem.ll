; passes: attributor
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: A function with a volatile store is said to touch only its argument's memory
; witness: %p = m0+64, %x = 0 -> void vs undefined behaviour: a volatile access against a memory attribute
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define void @f(ptr %p, i8 %x) {
  store volatile i8 %x, ptr %p, align 1
  ret void
}
