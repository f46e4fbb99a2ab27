; A lane chosen at run time.
define i8 @f(<8 x i8> %v, i32 %i) {
  %lane = and i32 %i, 7
  %sum = add <8 x i8> %v, splat (i8 1)
  %r = extractelement <8 x i8> %sum, i32 %lane
  ret i8 %r
}
