; A choice between lanes, written with two masks that are each other's inverse.
define <4 x i32> @f(<4 x i32> %x, <4 x i32> %y) {
  %left = and <4 x i32> %x, <i32 -1, i32 0, i32 0, i32 -1>
  %right = and <4 x i32> %y, <i32 0, i32 -1, i32 -1, i32 0>
  %r = or <4 x i32> %left, %right
  ret <4 x i32> %r
}
