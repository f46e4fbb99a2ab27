; Multiplying by -1 twice is exact; for a NaN the source may hand back the same bits, even signaling ones.
define i32 @src(float %x) {
  %a = fmul float %x, -1.0
  %b = fmul float %a, -1.0
  %r = bitcast float %b to i32
  ret i32 %r
}
define i32 @tgt(float %x) {
  %r = bitcast float %x to i32
  ret i32 %r
}
