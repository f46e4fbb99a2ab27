; passes: loop-vectorize
; options: -force-vector-width=4 -force-vector-interleave=1 -enable-interleaved-mem-accesses -enable-masked-interleaved-mem-accesses
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: An address is computed for a lane that is masked off, with `nuw`, and is then used for the others
; witness: %p = m0, %q = m2+260, %x = 0, %y = 0 -> 0 vs undefined behaviour: access through poison or undef
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define i8 @f(ptr %p, ptr %q, i8 %x, i8 %y) {
entry:
  br label %bb1

bb1:
  %phi = phi i8 [ -1, %entry ], [ %add, %bb3 ]
  %gep = getelementptr i32, ptr %q, i8 %phi
  %load = load i8, ptr %gep, align 1
  %cmp = icmp ne i8 %load, %y
  br i1 %cmp, label %bb2, label %bb3

bb2:
  %shl = shl nuw i8 %phi, 1
  %and = and i8 %shl, 1
  %gep2 = getelementptr i8, ptr %p, i8 %and
  %load2 = load i8, ptr %gep2, align 1
  br label %bb3

bb3:
  %phi2 = phi i8 [ %load2, %bb2 ], [ %x, %bb1 ]
  %add = add i8 %phi, 1
  %cmp2 = icmp eq i8 %add, 4
  br i1 %cmp2, label %bb4, label %bb1

bb4:
  ret i8 %phi2
}
