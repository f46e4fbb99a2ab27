; passes: loop-vectorize
; options: -force-vector-width=4 -prefer-predicate-over-epilogue=predicate-dont-vectorize
; kind: miscompile
; severity: wrong-value
; live: 22.1.8
; what: A loop is vectorised though each trip loads what the one before stored
; witness: %x = 0.0 -> 0 vs -88
target triple = "x86_64-pc-linux-gnu"

@g = global [152 x double] zeroinitializer

define void @f(float %x) {
entry:
  br label %bb1

bb1:
  %phi = phi i8 [ 0, %entry ], [ %add2, %bb1 ]
  %gep = getelementptr double, ptr @g, i8 %phi
  %load = load float, ptr %gep, align 8
  %maxnum = call float @llvm.maxnum.f32(float %x, float %load)
  %add = add i8 %phi, 1
  %gep2 = getelementptr double, ptr @g, i8 %add
  store float %maxnum, ptr %gep2, align 8
  %add2 = add i8 %phi, 1
  %cmp = icmp ule i8 %add2, 64
  br i1 %cmp, label %bb1, label %bb2

bb2:
  ret void
}
