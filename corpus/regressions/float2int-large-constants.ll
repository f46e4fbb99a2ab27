; passes: float2int
; kind: miscompile
; what: The difference of two large constants is computed in a type too narrow for them
; live: 22.1.8
; witness: no input -> 1 vs 0
; note: The integer type fits the difference, but not the two constants.
define i8 @f() {
  %difference = fsub double 70368744177664.0, 70368744177663.0
  %r = fptosi double %difference to i8
  ret i8 %r
}
