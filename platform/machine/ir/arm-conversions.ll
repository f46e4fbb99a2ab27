; Arm's names for the conversions of `half`, which pass everything in integer registers.

@__gnu_h2f_ieee = alias float (i16), ptr @__aeabi_h2f
@__gnu_f2h_ieee = alias i16 (float), ptr @__aeabi_f2h

define arm_aapcscc float @__aeabi_h2f(i16 %bits) nounwind {
  %half = bitcast i16 %bits to half
  %result = call float @__extendhfsf2(half %half)
  ret float %result
}

define arm_aapcscc zeroext i16 @__aeabi_f2h(float %x) nounwind {
  %double = call i64 @lengthen(float %x)
  %result = call i16 @narrow(i64 %double, i64 10, i64 15)
  ret i16 %result
}

define arm_aapcscc zeroext i16 @__aeabi_d2h(double %x) nounwind {
  %double = bitcast double %x to i64
  %result = call i16 @narrow(i64 %double, i64 10, i64 15)
  ret i16 %result
}
