; Only -0.0 is neutral for an inactive lane of a sum. Input: %acc = -0.0 and an all-false mask give +0.0 in the target.
define float @src(float %acc, <2 x float> %v, <2 x i1> noundef %m) {
  %r = call float @llvm.vp.reduce.fadd.v2f32(float %acc, <2 x float> %v, <2 x i1> %m, i32 2)
  ret float %r
}
define float @tgt(float %acc, <2 x float> %v, <2 x i1> noundef %m) {
  %padded = select <2 x i1> %m, <2 x float> %v, <2 x float> zeroinitializer
  %r = call float @llvm.vector.reduce.fadd.v2f32(float %acc, <2 x float> %padded)
  ret float %r
}
