; Constants that are dear to make, and close to each other.
define i64 @f(i64 %x, i64 %y) {
  %a = add i64 %x, 81985529216486895
  %b = xor i64 %y, 81985529216486903
  %c = and i64 %a, 81985529216486911
  %result = or i64 %b, %c
  ret i64 %result
}
