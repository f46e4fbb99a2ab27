; passes: instcombine
; kind: miscompile
; severity: fine-print
; live: 22.1.8
; legal: 23
; thread: https://github.com/llvm/llvm-project/issues/180906
; what: A narrowed `fmul` keeps `nsz`, though only the narrow product is zero
; witness: x=y=a tiny half -> +0.0 vs a zero of either sign
define half @f(half %x, half %y) {
  %a = fpext half %x to double
  %b = fpext half %y to double
  %product = fmul nsz double %a, %b
  %r = fptrunc double %product to half
  ret half %r
}
