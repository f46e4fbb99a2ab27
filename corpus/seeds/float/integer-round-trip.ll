; Small integers that pass through floating point.
define i32 @f(i8 %x, i8 %y) {
  %fx = sitofp i8 %x to float
  %fy = uitofp i8 %y to float
  %sum = fadd float %fx, %fy
  %triple = fmul float %sum, 3.0
  %r = fptosi float %triple to i32
  ret i32 %r
}
