; passes: loop-vectorize
; kind: miscompile
; severity: poison
; live: 22.1.8
; what: The steps of a vector induction get `nuw` from one of the two additions that make it up
; witness: p, 0, -2 -> stores -6 vs poison
target triple = "x86_64-pc-linux-gnu"

define void @f(ptr %p, i8 %x, i8 %y) {
entry:
  br label %bb1

bb1:
  %phi = phi i8 [ 0, %entry ], [ %add2, %bb1 ]
  %phi2 = phi i8 [ 0, %entry ], [ %add3, %bb1 ]
  %add = add i8 %phi, %y
  store i8 %add, ptr %p, align 8
  %add2 = add nuw i8 %add, %x
  %add3 = add i8 %phi2, 1
  %cmp = icmp ugt i8 %add3, 2
  br i1 %cmp, label %bb2, label %bb1

bb2:
  ret void
}
