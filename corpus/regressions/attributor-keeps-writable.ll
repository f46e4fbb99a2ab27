; passes: attributor
; kind: invalid-ir
; severity: crash
; live: 22.1.8 23.1.3
; what: A function is found to write no argument's memory, and its parameter stays `writable`
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define i1 @f(ptr writable %p, ptr %q) {
  %alloca = alloca ptr, align 8
  store ptr null, ptr %alloca, align 1
  %cmp = icmp eq ptr %p, %q
  ret i1 %cmp
}
