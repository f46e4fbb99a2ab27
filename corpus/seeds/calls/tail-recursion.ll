; Euclid's algorithm as a tail call.
define i8 @f(i8 %a, i8 %b) {
entry:
  %zero = icmp eq i8 %b, 0
  br i1 %zero, label %done, label %recurse

recurse:
  %remainder = urem i8 %a, %b
  %r = tail call i8 @f(i8 %b, i8 %remainder)
  ret i8 %r

done:
  ret i8 %a
}
