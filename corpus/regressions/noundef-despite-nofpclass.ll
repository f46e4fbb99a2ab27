; passes: function-attrs
; kind: miscompile
; what: A result that `nofpclass` makes poison is marked `noundef`
; thread: https://github.com/llvm/llvm-project/issues/191338
; live: 22.1.8
; witness: no input -> poison vs undefined behaviour
; note: The result is marked noundef, although nofpclass makes it poison.
define nofpclass(zero) double @f() {
  ret double 0.0
}
