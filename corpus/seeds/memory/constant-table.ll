; A comparison with an entry of a constant table.
@primes = private unnamed_addr constant [8 x i16] [i16 2, i16 3, i16 5, i16 7, i16 11, i16 13, i16 17, i16 19]

define i1 @f(i64 %i) {
  %index = and i64 %i, 7
  %entry = getelementptr inbounds [8 x i16], ptr @primes, i64 0, i64 %index
  %prime = load i16, ptr %entry
  %r = icmp ugt i16 %prime, 6
  ret i1 %r
}
