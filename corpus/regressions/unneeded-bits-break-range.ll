; passes: instcombine
; kind: miscompile
; severity: poison
; live: 22.1.8
; what: An argument loses the bits that no user needs, and keeps its `range`
; witness: %x = 1, %y = 0 -> 0 vs poison
define i32 @f(i32 %x, i32 %y) {
  %bswap = call i32 @llvm.bswap.i32(i32 %x)
  %fshl = call i32 @llvm.fshl.i32(i32 range(i32 2097151, -2147483648) %bswap, i32 %y, i32 9)
  %and = and i32 %fshl, 65280
  ret i32 %and
}
