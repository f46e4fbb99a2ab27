; passes: instcombine
; kind: invalid-ir
; severity: crash
; live: 22.1.8
; thread: https://github.com/llvm/llvm-project/issues/198389
; what: A comparison of a `half` cast to `bfloat` becomes an integer `and` of the `half`
; witness: any x -> an i1 vs an integer and of a half
define i1 @f(half %x) {
  %b = bitcast half %x to bfloat
  %r = fcmp une bfloat %b, 0.0
  ret i1 %r
}
