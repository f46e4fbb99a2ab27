; A lane comparison read as an integer.
define i1 @f(<8 x i8> %v, <8 x i8> %w) {
  %differ = icmp ne <8 x i8> %v, %w
  %mask = bitcast <8 x i1> %differ to i8
  %r = icmp eq i8 %mask, 0
  ret i1 %r
}
