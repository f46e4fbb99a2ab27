; passes: instcombine
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; what: A comparison of an `fptrunc` with the largest `bfloat` becomes a test for infinity
; witness: %x = 3.3895316e38 -> false vs true
define i1 @f(float %x) {
  %fptrunc = fptrunc float %x to bfloat
  %cmp = fcmp ult bfloat %fptrunc, 0xR7F7F
  ret i1 %cmp
}
