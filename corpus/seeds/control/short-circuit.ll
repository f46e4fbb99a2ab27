; Two tests with a common destination.
define i8 @f(i8 %x, i8 %y) {
entry:
  %first = icmp ugt i8 %x, 9
  br i1 %first, label %second, label %no

second:
  %both = icmp ne i8 %y, 0
  br i1 %both, label %yes, label %no

yes:
  %sum = add i8 %x, %y
  ret i8 %sum

no:
  ret i8 0
}
