; passes: loop-distribute
; options: -enable-loop-distribute
; kind: invalid-ir
; severity: crash
; live: 22.1.8 23.1.3
; what: The copy of a loop keeps a `phi`'s values for unreachable blocks that do not lead to it
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define void @f(i8 %x, ptr %p, ptr %q, i8 %y, i8 %z, i8 %w, i8 %x4) {
entry:
  br label %bb1

bb1:
  br label %bb5

bb2:                                              ; No predecessors!
  br label %bb5

bb3:                                              ; No predecessors!
  br label %bb5

bb4:                                              ; No predecessors!
  br label %bb5

bb5:
  %phi = phi i8 [ %z, %bb3 ], [ %y, %bb4 ], [ %w, %bb2 ], [ %x4, %bb1 ]
  %gep = getelementptr i32, ptr %p, i64 0
  store i8 %x, ptr %p, align 4
  store i8 0, ptr %gep, align 4
  store i8 %phi, ptr %q, align 4
  br i1 true, label %bb6, label %bb1

bb6:
  ret void
}
