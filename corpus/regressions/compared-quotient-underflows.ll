; passes: instcombine
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: `fcmp ninf (fdiv ninf C, x), 0` becomes a test of `x`, though the quotient can underflow to zero
; witness: -3.4028235e38 -> true vs false
target triple = "x86_64-pc-linux-gnu"

define i1 @f(float %x) {
  %fdiv = fdiv ninf float 0x3810000000000000, %x
  %cmp = fcmp ninf oge float %fdiv, 0.000000e+00
  ret i1 %cmp
}
