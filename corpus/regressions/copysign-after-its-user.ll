; passes: instcombine
; kind: invalid-ir
; severity: crash
; live: 22.1.8
; thread: https://github.com/llvm/llvm-project/issues/180840
; what: `x * 0.0` under a `select` becomes `copysign`, which is put after the `select`
; witness: any x -> a float vs a use before its definition
target triple = "x86_64-pc-linux-gnu"

define nofpclass(nan inf) float @f(float %x, float %y, i1 %z) {
  %fmul = fmul float %x, 0.000000e+00
  %sel = select i1 %z, float %fmul, float %y
  ret float %sel
}
