; passes: loop-bound-split
; kind: crash
; severity: crash
; live: 22.1.8 23.1.3
; thread: https://github.com/llvm/llvm-project/issues/156793
; what: The pass dies of SIGSEGV on a condition about the outer loop's counter
target triple = "x86_64-pc-linux-gnu"

define void @f(i8 %x) {
entry:
  br label %bb1

bb1:
  %phi = phi i8 [ 0, %entry ], [ %add2, %bb5 ]
  br label %bb2

bb2:
  %phi2 = phi i8 [ 0, %bb1 ], [ %add, %bb4 ]
  %cmp = icmp slt i8 %phi, %x
  br i1 %cmp, label %bb3, label %bb4

bb3:
  br label %bb4

bb4:
  %add = add i8 %phi2, 1
  %cmp2 = icmp ne i8 %add, 0
  br i1 %cmp2, label %bb2, label %bb5

bb5:
  %add2 = add i8 %phi, 1
  br label %bb1
}
