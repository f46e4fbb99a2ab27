; passes: aggressive-instcombine
; kind: crash
; severity: crash
; live: 22.1.8
; needs: assertions
; assertion: Illegal ZExt
; what: Two loaded bytes become one load of 16 bits, which is then extended to 12
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define i12 @f(ptr %p) {
  %load = load i8, ptr %p, align 1
  %zext = zext i8 %load to i12
  %gep = getelementptr i8, ptr %p, i64 1
  %load2 = load i8, ptr %gep, align 1
  %zext2 = zext i8 %load2 to i12
  %shl = shl i12 %zext2, 8
  %or = or i12 %zext, %shl
  ret i12 %or
}
