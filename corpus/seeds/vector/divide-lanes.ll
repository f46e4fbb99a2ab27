; Division by a different constant in each lane.
define <3 x i8> @f(<3 x i8> %v) {
  %quotient = udiv <3 x i8> %v, <i8 2, i8 4, i8 16>
  %r = urem <3 x i8> %quotient, <i8 3, i8 5, i8 7>
  ret <3 x i8> %r
}
