; passes: float2int
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: The difference of two large constants is computed in a type too narrow for them
; witness: no input -> 1 vs 0
define i8 @f() {
  %difference = fsub double 70368744177664.0, 70368744177663.0
  %r = fptosi double %difference to i8
  ret i8 %r
}
