; A loop counted in floating point.
define double @f(double %x) {
entry:
  br label %loop

loop:
  %i = phi double [ 0.0, %entry ], [ %next, %loop ]
  %sum = phi double [ %x, %entry ], [ %total, %loop ]
  %total = fadd double %sum, %i
  %next = fadd double %i, 1.0
  %more = fcmp olt double %next, 6.0
  br i1 %more, label %loop, label %done

done:
  ret double %total
}
