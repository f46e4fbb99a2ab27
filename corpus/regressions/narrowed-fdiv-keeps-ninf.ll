; passes: instcombine
; kind: miscompile
; severity: poison
; live: 22.1.8
; thread: https://github.com/llvm/llvm-project/issues/202489
; what: A narrowed `fdiv` keeps `ninf`, though only the narrow quotient overflows
; witness: 1e-45 -> inf vs poison
target triple = "x86_64-pc-linux-gnu"

define float @f(float %x) {
  %fpext = fpext float %x to double
  %fdiv = fdiv ninf double 1.000000e+00, %fpext
  %fptrunc = fptrunc double %fdiv to float
  ret float %fptrunc
}
