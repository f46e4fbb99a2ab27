; passes: load-store-vectorizer
; kind: crash
; severity: crash
; live: 22.1.8
; needs: assertions
; assertion: Unexpected cycle while re-ordering instructions
; what: Two neighbouring loads are joined, though the address of one is computed from the other
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define i8 @f(ptr %p) {
  %gep = getelementptr i8, ptr %p, i64 1
  %load = load i8, ptr %gep, align 1
  %mul = mul i8 %load, 0
  %gep2 = getelementptr i8, ptr %p, i8 %mul
  %load2 = load i8, ptr %gep2, align 1
  ret i8 %load2
}
