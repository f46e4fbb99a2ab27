; `ctzw` of a register whose lower half is zero, and whose upper half is not.
define <4 x i32> @f(<4 x i32> %lanes) {
  %x = extractelement <4 x i32> %lanes, i32 0
  %y = extractelement <4 x i32> %lanes, i32 1
  %product = mul i32 %y, 33
  %mixed = xor i32 %product, %x
  %zeros = call i32 @llvm.cttz.i32(i32 %mixed, i1 false)
  %result = insertelement <4 x i32> zeroinitializer, i32 %zeros, i32 0
  ret <4 x i32> %result
}

declare i32 @llvm.cttz.i32(i32, i1)
