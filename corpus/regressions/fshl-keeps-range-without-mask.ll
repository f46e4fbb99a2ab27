; passes: instcombine
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: The mask of a funnel shift's amount goes, and the argument keeps its `range`
; witness: 127, -128, 0 -> 0 vs poison
target triple = "x86_64-pc-linux-gnu"

define i8 @f(i8 %x, i8 %y, i8 %z) {
  %and = and i8 %x, 7
  %fshl = call i8 @llvm.fshl.i8(i8 %y, i8 %z, i8 range(i8 0, 8) %and)
  ret i8 %fshl
}
