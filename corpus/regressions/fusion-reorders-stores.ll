; passes: loop-fusion
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: Two loops that store to one cell are fused, so the wrong store comes last
; witness: %x = -1, %y = 1 -> 1 vs 0
target triple = "x86_64-pc-linux-gnu"

@g = global [8 x i32] zeroinitializer

define void @f(i8 %x, i8 %y) {
entry:
  br label %bb1

bb1:
  %phi = phi i8 [ 0, %entry ], [ %add, %bb1 ]
  %add = add i8 %phi, 1
  %cmp = icmp ult i8 %phi, %x
  store i1 false, ptr @g, align 1
  br i1 %cmp, label %bb1, label %bb2

bb2:
  %phi2 = phi i8 [ %add2, %bb4 ], [ 0, %bb1 ]
  %add2 = add i8 %phi2, 1
  switch i8 %add2, label %bb4 [
    i8 11, label %bb3
  ]

bb3:
  store i8 %y, ptr @g, align 4
  br label %bb4

bb4:
  %cmp2 = icmp ult i8 %phi2, %x
  br i1 %cmp2, label %bb2, label %bb5

bb5:
  ret void
}
