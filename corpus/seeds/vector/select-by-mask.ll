; A select spelled with a sign-extended mask.
define <2 x i64> @f(<2 x i64> %v, <2 x i64> %w) {
  %less = icmp slt <2 x i64> %v, %w
  %mask = sext <2 x i1> %less to <2 x i64>
  %other = xor <2 x i64> %mask, splat (i64 -1)
  %a = and <2 x i64> %v, %mask
  %b = and <2 x i64> %w, %other
  %r = or <2 x i64> %a, %b
  ret <2 x i64> %r
}
