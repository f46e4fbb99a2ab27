; passes: separate-const-offset-from-gep
; kind: crash
; severity: crash
; live: 22.1.8
; needs: assertions
; assertion: Too many bits for int64_t
; what: The constant index of an inner `getelementptr` is read as 64 bits, though it is an `i128`
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define ptr @f(i8 %x, ptr %p) {
  %gep = getelementptr i8, ptr %p, i128 -85070591730234615865843651857942052864
  %gep2 = getelementptr i32, ptr %gep, i8 %x
  ret ptr %gep2
}
