; passes: instcombine
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; what: The test for zero before `umul.with.overflow` goes, and the frozen operand keeps its `range`
; witness: 0, 1 -> false vs poison
target triple = "x86_64-pc-linux-gnu"

define i1 @f(i32 %x, i32 %y) {
  %cmp = icmp ugt i32 %x, 0
  %overflow = call { i32, i1 } @llvm.umul.with.overflow.i32(i32 %x, i32 range(i32 0, 1) %y)
  %extract = extractvalue { i32, i1 } %overflow, 1
  %sel = select i1 %cmp, i1 %extract, i1 false
  ret i1 %sel
}
