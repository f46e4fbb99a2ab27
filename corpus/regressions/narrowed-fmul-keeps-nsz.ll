; passes: instcombine
; kind: miscompile
; what: A narrowed `fmul` keeps `nsz`, though only the narrow product is zero
; thread: https://github.com/llvm/llvm-project/issues/180906
; legal: 23
; live: 22.1.8
; witness: x=y=a tiny half -> +0.0 vs a zero of either sign
; note: The wide product is not zero, so nsz said nothing about the sign of the truncated one.
define half @f(half %x, half %y) {
  %a = fpext half %x to double
  %b = fpext half %y to double
  %product = fmul nsz double %a, %b
  %r = fptrunc double %product to half
  ret half %r
}
