; Arm's names for the sum and difference of doubles, done by the processor's own instructions.

define arm_aapcscc double @__aeabi_dadd(double %x, double %y) nounwind {
  %sum = fadd double %x, %y
  ret double %sum
}

define arm_aapcscc double @__aeabi_dsub(double %x, double %y) nounwind {
  %difference = fsub double %x, %y
  ret double %difference
}
