; A select keeps a NaN's bits, while fmul by 1.0 may change its sign and payload. Input: %c = false, %x with bits 0x7FC00123.
define i32 @src(float %x, float %k, i1 %c) {
  %m = fmul float %x, %k
  %s = select i1 %c, float %m, float %x
  %r = bitcast float %s to i32
  ret i32 %r
}
define i32 @tgt(float %x, float %k, i1 %c) {
  %f = select i1 %c, float %k, float 1.0
  %s = fmul float %x, %f
  %r = bitcast float %s to i32
  ret i32 %r
}
