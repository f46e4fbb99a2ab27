; passes: require<profile-summary>,codegenprepare
; kind: invalid-ir
; severity: crash
; live: 22.1.8 23.1.3
; what: `__mempcpy_chk` becomes `mempcpy`, and keeps the attribute of the argument that it loses
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define ptr @f(ptr %p, ptr %q) {
  %call = call ptr @__mempcpy_chk(ptr %p, ptr %q, i64 0, i64 range(i64 1, 8) 0)
  ret ptr %call
}

declare ptr @__mempcpy_chk(ptr, ptr, i64, i64)
