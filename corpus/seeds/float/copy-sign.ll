; Sign operations stacked on each other.
define half @f(half %x, half %y) {
  %size = call half @llvm.fabs.f16(half %x)
  %minus = fneg half %y
  %signed = call half @llvm.copysign.f16(half %size, half %minus)
  %r = fmul half %signed, 2.0
  ret half %r
}
