; passes: loop-flatten
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: A nest is flattened though the inner sum also uses the outer loop's `phi`
; witness: %x = 1 -> 3 vs 4
target triple = "x86_64-pc-linux-gnu"

define i8 @f(i8 %x) {
entry:
  br label %bb1

bb1:
  %phi = phi i8 [ 0, %entry ], [ %add3, %bb3 ]
  %phi2 = phi i8 [ %x, %entry ], [ %add, %bb3 ]
  br label %bb2

bb2:
  %phi3 = phi i8 [ 0, %bb1 ], [ %add2, %bb2 ]
  %phi4 = phi i8 [ %phi2, %bb1 ], [ %add, %bb2 ]
  %add = add i8 %phi4, %phi2
  %add2 = add i8 %phi3, 1
  %cmp = icmp ne i8 %add2, 2
  br i1 %cmp, label %bb2, label %bb3

bb3:
  %add3 = add i8 %phi, 1
  %cmp2 = icmp ne i8 %add3, 1
  br i1 %cmp2, label %bb1, label %bb4

bb4:
  ret i8 %add
}
