; passes: attributor
; kind: miscompile
; severity: poison
; live: 22.1.8 23.1.3
; thread: https://github.com/llvm/llvm-project/issues/88026
; what: A result that `range` makes poison is marked `noundef`
; witness: none -> poison vs undefined behaviour: a noundef value breaks its attributes
define range(i1 0, -1) i1 @f() {
  ret i1 true
}
