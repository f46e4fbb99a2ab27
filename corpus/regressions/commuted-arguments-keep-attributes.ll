; passes: instcombine
; kind: miscompile
; severity: poison
; live: 22.1.8
; thread: https://github.com/llvm/llvm-project/issues/115890
; what: The arguments of `sadd.sat` are swapped, and their attributes are not
; witness: %x = 0 -> -1 vs poison
define i8 @f(i8 %x) {
  %sat = call i8 @llvm.sadd.sat.i8(i8 -1, i8 range(i8 0, -1) %x)
  ret i8 %sat
}
