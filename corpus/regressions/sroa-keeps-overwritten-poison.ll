; passes: sroa
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: A byte of poison is merged into a pointer by arithmetic, and stays when that byte is overwritten
; witness: %x = 0, %y = poison -> null vs poison
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define ptr @f(i8 %x, i8 %y) {
  %alloca = alloca ptr, align 8
  store ptr null, ptr %alloca, align 8
  store i8 %y, ptr %alloca, align 1
  store i8 %x, ptr %alloca, align 4
  %load = load ptr, ptr %alloca, align 8
  ret ptr %load
}
