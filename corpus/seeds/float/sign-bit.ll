; A constant that takes the sign of a value, through its bits.
define float @f(float %x) {
  %bits = bitcast float %x to i32
  %negative = icmp slt i32 %bits, 0
  %r = select i1 %negative, float -2.0, float 2.0
  ret float %r
}
