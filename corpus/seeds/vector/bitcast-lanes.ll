; A scalar split into lanes.
define i16 @f(i64 %x, i16 %y) {
  %lanes = bitcast i64 %x to <4 x i16>
  %changed = insertelement <4 x i16> %lanes, i16 %y, i64 1
  %words = bitcast <4 x i16> %changed to <2 x i32>
  %word = extractelement <2 x i32> %words, i64 0
  %r = trunc i32 %word to i16
  ret i16 %r
}
