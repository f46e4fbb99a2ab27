; A three-way comparison built from two tests.
define i8 @f(i32 %x, i32 %y) {
  %less = icmp slt i32 %x, %y
  %differ = icmp ne i32 %x, %y
  %one = zext i1 %differ to i8
  %r = select i1 %less, i8 -1, i8 %one
  ret i8 %r
}
