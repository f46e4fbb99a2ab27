; passes: flatten-cfg
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; thread: https://github.com/llvm/llvm-project/issues/217313
; what: Two branches become one on an `and`, whose second operand may be poison
; witness: %x = poison, %y = false -> void vs undefined behaviour: branch on poison or undef
define void @f(i1 %x, i1 %y) {
entry:
  br i1 %y, label %bb1, label %bb3

bb1:
  br i1 %x, label %bb2, label %bb3

bb2:
  br label %bb3

bb3:
  ret void
}
