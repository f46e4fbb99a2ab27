; passes: function-attrs
; kind: miscompile
; severity: poison
; live: 22.1.8
; thread: https://github.com/llvm/llvm-project/issues/191338
; what: A result that `nofpclass` makes poison is marked `noundef`
; witness: no input -> poison vs undefined behaviour
define nofpclass(zero) double @f() {
  ret double 0.0
}
