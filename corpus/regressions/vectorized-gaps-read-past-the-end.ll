; passes: loop-vectorize
; options: -mattr=+sve2
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: A load with gaps is vectorised with no scalar last trip, and reads past its object
; witness: m0, 0 -> void vs undefined behaviour: access out of bounds
target triple = "aarch64-unknown-linux-gnu"

define void @f(ptr %p, i8 %x) {
entry:
  br label %bb1

bb1:
  %phi = phi i8 [ %x, %entry ], [ %load, %bb2 ]
  %phi2 = phi i64 [ 0, %entry ], [ %add, %bb2 ]
  %cmp = icmp slt i64 %phi2, 64
  br i1 %cmp, label %bb2, label %bb3

bb2:
  %gep = getelementptr i8, ptr %p, i64 %phi2
  %load = load i8, ptr %gep, align 1
  %add = add i64 %phi2, 4
  br label %bb1

bb3:
  ret void
}
