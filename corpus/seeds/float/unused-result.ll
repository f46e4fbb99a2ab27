; Library calls that matter only for errno, or have an instruction of their own.
declare double @sqrt(double)
declare double @log(double)

define double @f(double %x, double %y) {
  %unused = call double @log(double %y)
  %root = call double @sqrt(double %x)
  ret double %root
}
