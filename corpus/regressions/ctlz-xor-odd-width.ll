; passes: instcombine
; kind: miscompile
; severity: wrong-value
; live: 22.1.8 23.1.3
; thread: https://github.com/llvm/llvm-project/issues/200583
; what: `ctlz(x & -x) ^ 32` becomes `cttz(x)` on `i33`, which needs a width that is a power of two
; witness: x=6 -> 63 vs 1
define i33 @f(i33 %x) {
  %negated = sub i33 0, %x
  %lowest = and i33 %x, %negated
  %zeros = call i33 @llvm.ctlz.i33(i33 %lowest, i1 true)
  %r = xor i33 %zeros, 32
  ret i33 %r
}
