; passes: loop-vectorize
; options: -mattr=+v
; kind: crash
; severity: crash
; live: 23.1.3
; what: A `maxnum` reduction whose result is not used dies of SIGSEGV
target triple = "riscv64-unknown-linux-gnu"

define void @f(float %x, i8 %y) {
entry:
  br label %bb1

bb1:
  %phi = phi float [ %x, %entry ], [ %maxnum, %bb2 ]
  %phi2 = phi i8 [ 0, %entry ], [ %add, %bb2 ]
  %cmp = icmp slt i8 %phi2, %y
  br i1 %cmp, label %bb2, label %bb3

bb2:
  %maxnum = call float @llvm.maxnum.f32(float %phi, float 0.000000e+00)
  %add = add i8 %phi2, 1
  br label %bb1

bb3:
  ret void
}
