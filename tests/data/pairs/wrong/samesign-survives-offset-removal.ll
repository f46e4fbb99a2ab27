; samesign does not carry over to new operands. With %x = -3 the source compares 7 with 30 and
; returns false; the target compares -3 with 20 and returns poison.
define i1 @src(i16 %x) {
  %a = add nsw i16 %x, 10
  %r = icmp samesign sgt i16 %a, 30
  ret i1 %r
}
define i1 @tgt(i16 %x) {
  %r = icmp samesign sgt i16 %x, 20
  ret i1 %r
}
