; passes: instcombine
; kind: miscompile
; severity: wrong-value
; live: 22.1.8
; thread: https://github.com/llvm/llvm-project/issues/199401
; what: The product of an odd number of lanes of `sext i1` loses its sign
; witness: <true> -> -1 vs 1
target triple = "x86_64-pc-linux-gnu"

define i8 @f(<1 x i1> %x) {
  %sext = sext <1 x i1> %x to <1 x i8>
  %mul = call i8 @llvm.vector.reduce.mul.v1i8(<1 x i8> %sext)
  ret i8 %mul
}
