; The square of a nonzero number can underflow. With %x = 2^-100 the source returns 0, the target poison.
define float @src(float noundef nofpclass(nan zero sub) %x) {
  %r = fmul float %x, %x
  ret float %r
}
define nofpclass(nan zero) float @tgt(float noundef nofpclass(nan zero sub) %x) {
  %r = fmul float %x, %x
  ret float %r
}
