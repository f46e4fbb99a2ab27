; passes: loop-vectorize
; options: -force-vector-width=4 -prefer-predicate-over-epilogue=predicate-dont-vectorize
; kind: miscompile
; severity: poison
; live: 22.1.8
; what: A reduction gets the `ninf` of a `maximum` that never runs
; witness: %x = inf, %y = 0 -> inf vs poison
target triple = "x86_64-pc-linux-gnu"

define float @f(float %x, i8 %y) {
entry:
  br label %bb1

bb1:
  %phi = phi float [ %x, %entry ], [ %phi3, %bb3 ]
  %phi2 = phi i8 [ 0, %entry ], [ %add, %bb3 ]
  br i1 false, label %bb2, label %bb3

bb2:
  %maximum = call ninf float @llvm.maximum.f32(float %phi, float %x)
  br label %bb3

bb3:
  %phi3 = phi float [ %maximum, %bb2 ], [ %phi, %bb1 ]
  %add = add i8 %phi2, 1
  %cmp = icmp ne i8 %add, %y
  br i1 %cmp, label %bb1, label %bb4

bb4:
  ret float %phi3
}
