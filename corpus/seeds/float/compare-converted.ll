; A converted integer compared with a fraction.
define i1 @f(i16 %x) {
  %value = sitofp i16 %x to double
  %r = fcmp olt double %value, 4.5
  ret i1 %r
}
