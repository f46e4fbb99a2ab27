; A branch on a float that fixes its value.
define float @f(float %x, float %y) {
entry:
  %two = fcmp oeq float %x, 2.0
  br i1 %two, label %then, label %done

then:
  %quotient = fdiv float %y, %x
  br label %done

done:
  %value = phi float [ %quotient, %then ], [ 1.0, %entry ]
  %r = fadd float %value, 1.0
  ret float %r
}
