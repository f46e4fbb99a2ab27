; A vector times a broadcast scalar.
define <4 x i32> @f(<4 x i32> %v, i32 %x) {
  %one = insertelement <4 x i32> poison, i32 %x, i64 0
  %all = shufflevector <4 x i32> %one, <4 x i32> poison, <4 x i32> zeroinitializer
  %product = mul <4 x i32> %v, %all
  %r = shl <4 x i32> %product, <i32 0, i32 1, i32 2, i32 3>
  ret <4 x i32> %r
}
