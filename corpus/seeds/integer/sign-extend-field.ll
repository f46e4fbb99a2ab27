; A signed bit field, extracted and tested.
define i1 @f(i32 %x) {
  %top = shl i32 %x, 20
  %field = ashr i32 %top, 26
  %r = icmp sgt i32 %field, -5
  ret i1 %r
}
