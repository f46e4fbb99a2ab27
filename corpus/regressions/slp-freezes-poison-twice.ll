; passes: slp-vectorizer
; options: -slp-threshold=-100 -mcpu=x86-64-v3
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: A `freeze` of poison is computed in the vector and again for its outside user, so the two differ
; witness: %p = m0+64, %x = 0 -> -1 vs 0
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

@g = global [96 x i64] zeroinitializer

define void @f(ptr %p, i32 %x) {
  %freeze = freeze i32 poison
  %freeze2 = freeze i32 %x
  %gep = getelementptr i32, ptr @g, i64 1
  store i32 %freeze, ptr %gep, align 4
  store i32 %freeze2, ptr @g, align 4
  store i32 %freeze, ptr %p, align 4
  ret void
}
