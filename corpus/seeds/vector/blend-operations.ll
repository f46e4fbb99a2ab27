; Alternate lanes of two operations on one vector.
define <4 x i32> @f(<4 x i32> %v) {
  %a = mul <4 x i32> %v, <i32 3, i32 5, i32 7, i32 9>
  %b = shl <4 x i32> %v, splat (i32 2)
  %r = shufflevector <4 x i32> %a, <4 x i32> %b, <4 x i32> <i32 0, i32 5, i32 2, i32 7>
  ret <4 x i32> %r
}
